//go:build native

package chaos_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

// expectArchived waits until the export tells every conversation as it happened, and returns the export.
// No command is run on the device meanwhile: the programs have to get there by themselves.
func (d *device) expectArchived(h *host) (export []rig.Archived) {
	GinkgoHelper()
	Eventually(func() (err error) {
		if export, err = d.admin.Events(); err != nil {
			return err
		}
		return h.compare(export)
	}).ProbeEvery(time.Second).Should(Succeed())
	return export
}

// compare returns the first difference between the conversations and an export.
func (h *host) compare(export []rig.Archived) error {
	sessions := map[string][]rig.Archived{}
	for _, e := range export {
		if e.Type == event.Gap {
			return fmt.Errorf("%s has a %s", e.Account, e)
		}
		sessions[e.Session] = append(sessions[e.Session], e)
	}
	for _, c := range h.conversations {
		if err := c.compare(sessions[c.ID]); err != nil {
			return fmt.Errorf("session %s of %s: %w", c.ID, c.account.Name, err)
		}
	}
	return nil
}

// compare requires the acknowledged events, each once and in order, and nothing else but that those
// of a killed hook may be there once.
func (c *conversation) compare(archived []rig.Archived) error {
	var got []string
	for _, e := range archived {
		if e.Person != c.account.Name+"@example.com" {
			return fmt.Errorf("%q is archived under %s", e, e.Person)
		}
		got = append(got, describe(e))
	}
	for _, optional := range c.cutOff {
		if i := slices.Index(got, optional); i >= 0 {
			got = slices.Delete(got, i, i+1)
		}
	}
	if slices.Equal(got, c.acknowledged) {
		return nil
	}
	same := 0
	for same < min(len(got), len(c.acknowledged)) && got[same] == c.acknowledged[same] {
		same++
	}
	return fmt.Errorf("after %d events,\n   it did %.40q\nbut it has %.40q", same, c.acknowledged[same:], got[same:])
}

func describe(e rig.Archived) string {
	if e.Type == event.Decision && e.Tool != nil {
		return e.String() + " of " + e.Tool.Call
	}
	return e.String()
}

// expectSequenced requires that no account has used a place in its sequence twice.
func expectSequenced(export []rig.Archived) {
	GinkgoHelper()
	bySeq := func(a, b rig.Archived) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Seq, b.Seq))
	}
	sorted := slices.SortedFunc(slices.Values(export), bySeq)
	for i := 1; i < len(sorted); i++ {
		Expect(bySeq(sorted[i-1], sorted[i])).NotTo(BeZero(), "%q and %q have one seq", sorted[i-1], sorted[i])
	}
}
