package edit_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

var _ = Describe("The ledger", func() {
	const original = "{\n  \"a\": 1,\n  \"on\": false\n}\n"
	ctx := context.Background()
	var d *desk
	BeforeEach(func() {
		d = newDesk(edit.JSON)
		d.save(original)
	})

	It("withdraws what an owner no longer names", func() {
		d.apply(hook("Stop", "/ours"), value(true, "on"))
		other := edit.File{Path: filepath.Join(d.dir, "plugin.js"), Format: edit.Whole, Content: "relay"}
		Expect(d.ledger.Pending("us", other)).To(ConsistOf(d.path, other.Path))
		Expect(d.ledger.Apply(ctx, "us", "moved", other)).To(BeTrue())
		Expect(d.text()).To(Equal(original))
		Expect(d.ledger.Notes("u")).To(Equal(map[string]string{"us": "moved"}))
	})

	It("removes the files and folders that it made, unless something else is in them", func() {
		d.path = filepath.Join(d.dir, "a", "b", "settings")
		d.apply(hook("Stop", "/ours"))
		Expect(os.WriteFile(filepath.Join(d.dir, "a", "theirs"), nil, 0o600)).To(Succeed())
		d.remove()
		Expect(filepath.Glob(filepath.Join(d.dir, "a", "*"))).To(ConsistOf(HaveSuffix("theirs")))
	})

	It("does not take over a whole file of someone else's", func() {
		file := edit.File{Path: d.path, Format: edit.Whole, Content: "by us", Mark: "by us"}
		_, err := d.ledger.Apply(ctx, "us", "", file)
		Expect(err).To(beObstacle("not Halofy's"))
		d.remove(file)
		Expect(d.text()).To(Equal(original))
	})

	It("keeps what it cannot clear, for another try", func() {
		d.apply(hook("Stop", "/ours"))
		installed := d.text()
		d.save(installed + "}")
		Expect(d.ledger.Remove(ctx, "us")).To(MatchError(ContainSubstring("not valid JSON")))
		d.save(installed)
		d.remove()
		Expect(d.text()).To(Equal(original))
	})

	DescribeTable("adopts earlier entries, though the program has moved",
		func(lose func(path string) error) {
			d.apply(hook("Stop", "/old/ours"))
			Expect(lose(d.ledgerPath())).To(Succeed())
			d.apply(hook("Stop", "/new/ours"))
			Expect(d.tree().Get("hooks", "Stop")).To(ConsistOf(hook("Stop", "/new/ours").Value))
			d.remove()
			Expect(d.text()).To(Equal(original))
		},
		Entry("when it was lost", os.Remove),
		Entry("when it was damaged", func(path string) error { return os.Truncate(path, 20) }),
	)

	It("removes entries that it has forgotten, if told what they look like", func() {
		d.apply(hook("Stop", "/old/ours"))
		Expect(os.Remove(d.ledgerPath())).To(Succeed())
		d.remove(d.file(hook("Stop", "/new/ours"), value(false, "on")))
		Expect(d.text()).To(Equal(original))
	})

	It("refuses the ledger of a newer release", func() {
		d.apply(value(true, "on"))
		Expect(os.WriteFile(d.ledgerPath(), []byte(`{"version":2,"files":[]}`), 0o600)).To(Succeed())
		Expect(d.ledger.Remove(ctx, "us")).To(MatchError(ContainSubstring("newer halofy-agent")))
	})

	It("opens a ledger of version 1", func() {
		d.save(`{"on": true, "made": {"n": 1}}`)
		Expect(os.Mkdir(filepath.Dir(d.ledgerPath()), 0o700)).To(Succeed())
		stored := fmt.Sprintf(`{"version":1,"owners":{"us":""},"files":{%q:{"format":"json",
			"scaffolds":[{"key":["made"]}],"claims":[
			{"owner":"us","key":["on"],"digest":"c297860dad811eca505e02a8d6fe1220","was":"false"},
			{"owner":"us","key":["made","n"],"digest":"d6ee4b06e99cc65f71c6bc6c11f28781"}]}}}`, d.path)
		Expect(os.WriteFile(d.ledgerPath(), []byte(stored), 0o600)).To(Succeed())
		d.remove()
		Expect(d.text()).To(Equal(`{"on": false}`))
	})

	DescribeTable("loses nothing in a crash during an update",
		func(fileWritten, applyAgain bool) {
			d.apply(hook("Stop", "old"), value("old", "on"))
			before := d.text()
			var ledgerAtCrash []byte
			edit.BeforeWrite(d.ledger, func() { ledgerAtCrash, _ = os.ReadFile(d.ledgerPath()) })
			d.apply(hook("Stop", "new"), value("new", "on"))
			edit.BeforeWrite(d.ledger, func() {})

			Expect(os.WriteFile(d.ledgerPath(), ledgerAtCrash, 0o600)).To(Succeed())
			if !fileWritten {
				d.save(before)
			}
			if applyAgain {
				d.apply(hook("Stop", "new"), value("new", "on"))
				Expect(d.text()).NotTo(ContainSubstring("old"))
			}
			d.remove()
			Expect(d.text()).To(Equal(original))
		},
		Entry("before the file is written", false, false),
		Entry("after it is written", true, false),
		Entry("before, with the update repeated", false, true),
		Entry("after, with the update repeated", true, true),
	)

	It("starts over when the file's program writes it at the same moment", func() {
		edit.BeforeWrite(d.ledger, sync.OnceFunc(func() { d.save(`{"on": "theirs"}`) }))
		d.apply(value(true, "on"))
		d.remove()
		Expect(d.text()).To(Equal(`{"on": "theirs"}`))
	})

	It("waits for a program that has emptied the file and is about to fill it", func() {
		saving, err := os.Create(d.path)
		Expect(err).NotTo(HaveOccurred())
		defer saving.Close()
		attempts := 0
		edit.BeforeWrite(d.ledger, func() {
			if attempts++; attempts == 1 {
				Expect(os.Chtimes(d.path, time.Time{}, time.Now())).To(Succeed())
			} else if attempts == 2 {
				Expect(saving.WriteString(original)).To(Equal(len(original)))
			}
		})
		d.apply(value(true, "on"))
		Expect(d.tree()).To(HaveKey("a"))
	})

	It("serves many users at once", func() {
		var all sync.WaitGroup
		for i := range 6 {
			all.Go(func() {
				defer GinkgoRecover()
				name := fmt.Sprint("owner", i)
				ledger := edit.NewLedger(filepath.Dir(d.ledgerPath()))
				Expect(ledger.Apply(ctx, name, "", d.file(value(i, "all", name)))).To(BeTrue())
			})
		}
		all.Wait()
		Expect(d.tree()["all"]).To(HaveLen(6))
		Expect(d.ledger.Notes("owner")).To(HaveLen(6))
	})
})
