package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

const (
	// seenSlack is how far standings.seen may be behind health.seen.
	seenSlack = time.Hour
	// firingWithin is how lately a hook must have fired for a device to be admin.Firing.
	firingWithin = 7 * 24 * time.Hour
	// maxMarks is far more than a device has of different findings and versions. The rest are not counted.
	maxMarks = 200
)

// The kinds of mark.
const (
	findingMark  = "finding"
	hostMark     = "host"
	sharingMark  = "sharing"
	deliveryMark = "delivery"
)

// mark is a kind, a name, a version and a status.
type mark [4]string

// standing is what the lists and counts of devices know of a heartbeat. It names no person.
type standing struct {
	hostname, agent string
	stage           admin.Stage
	worst           protocol.Status
	policy, team    int64
	rejected        bool
	marks           []mark
}

func standingOf(facts protocol.Device, health admin.Health, now time.Time) standing {
	s := standing{
		hostname: Fold(facts.Hostname), agent: facts.Agent, stage: admin.Installed, worst: protocol.OK,
		policy: max(health.Policy, 0),
	}
	for _, f := range withOwnFindings(facts, health.Findings) {
		s.marks = append(s.marks, mark{findingMark, f.Code, "", string(f.Status)})
		s.rejected = s.rejected || f.Code == "policy.rejected"
		if admin.Severity(f.Status) > admin.Severity(s.worst) {
			s.worst = f.Status
		}
	}
	stages := admin.Stages()
	for _, a := range health.Accounts {
		s.stage = stages[max(slices.Index(stages, s.stage), slices.Index(stages, stageOf(a, now)))]
		if sharing := a.Sharing(); sharing != "" {
			s.marks = append(s.marks, mark{sharingMark, sharing})
		}
		for _, d := range a.Deliveries {
			s.marks = append(s.marks, mark{deliveryMark, string(d.State)})
		}
		for _, h := range a.Hosts {
			s.marks = append(s.marks, mark{hostMark, h.Host, h.Version, string(cmp.Or(h.Review, protocol.Unreviewed))})
		}
	}
	s.marks = slices.DeleteFunc(s.marks, func(m mark) bool {
		return slices.ContainsFunc(m[:], event.NotLabel)
	})
	slices.SortFunc(s.marks, func(a, b mark) int { return slices.Compare(a[:], b[:]) })
	s.marks = slices.Compact(s.marks)
	s.marks = s.marks[:min(len(s.marks), maxMarks)]
	return s
}

func stageOf(a admin.Account, now time.Time) admin.Stage {
	switch {
	case a.Person == "":
		return admin.Installed
	case a.Sharing() == admin.Declined:
		return admin.SignedIn
	case slices.ContainsFunc(a.Hosts, func(h protocol.Inventory) bool { return now.Sub(h.LastHook) < firingWithin }):
		return admin.Firing
	}
	return admin.Consented
}

// restanding returns the step that brings a device's standing up to date. For most heartbeats there is nothing to do.
func (s *Store) restanding(d Device, keys []deviceKey, now standing) (step func(conn) error) {
	for _, k := range keys {
		if now.team == 0 {
			now.team = k.team
		} else if k.team != now.team && !k.Erased {
			now.team = -1
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s %s %d %d %q",
		now.hostname, now.agent, now.stage, now.worst, now.policy, now.team, now.marks))
	return func(c conn) error {
		switch {
		case !bytes.Equal(d.standing, sum[:16]):
			return s.restand(c, d, now, sum[:16])
		case c.now-d.stood > int64(seenSlack):
			return c.exec(`UPDATE standings SET seen = $1 WHERE device = $2`, c.now, d.row)
		}
		return nil
	}
}

func (s *Store) restand(c conn, d Device, now standing, sum []byte) error {
	live, err := c.affect(`UPDATE standings SET hostname = $1, stage = $2, worst = $3, agent = $4, policy = $5,
		rejected = $6, seen = $7, digest = $8, team = $9 WHERE device = $10 AND stage <> 'revoked'`,
		now.hostname, string(now.stage), string(now.worst), now.agent, now.policy, now.rejected, c.now, sum,
		now.team, d.row)
	if err != nil || live == 0 {
		return err
	}
	if err := c.exec(`DELETE FROM marks WHERE device = $1`, d.row); err != nil {
		return err
	}
	rows := make([][]any, len(now.marks))
	for i, m := range now.marks {
		rows[i] = []any{m[0], m[1], m[2], m[3], d.row, now.team}
	}
	return s.insert(c, `marks`, rows, "", nil)
}

// startStanding is for a device that has just enrolled.
func (c conn) startStanding(d Device, facts protocol.Device) error {
	return c.exec(`INSERT INTO standings VALUES ($1, $2, 'installed', 'unknown', $3, -1, FALSE, $4, NULL, -1)
		ON CONFLICT DO NOTHING`, d.row, Fold(facts.Hostname), facts.Agent, c.now)
}

// endStanding takes a revoked device out of every count.
func (c conn) endStanding(device int64) error {
	if err := c.exec(`UPDATE standings SET stage = 'revoked' WHERE device = $1`, device); err != nil {
		return err
	}
	return c.exec(`DELETE FROM marks WHERE device = $1`, device)
}

// counted returns the conditions on "standings s" or "marks s" for the devices of a team, or of the
// caller's. It goes by their last heartbeats, since looking up every device's sign-ins takes too long.
func (c conn) counted(team string) (w conditions, err error) {
	if w, err = c.owned(`s`, "", team); err != nil || len(w.terms) == 0 {
		return w, err
	}
	own := strings.Join(w.terms, " AND ")
	w.terms = []string{`(` + own + ` OR s.team = -1 AND s.device IN (SELECT device FROM account_keys k
		WHERE device IN (SELECT device FROM standings WHERE team = -1) AND ` +
		strings.ReplaceAll(own, `s.team`, `k.team`) + `))`}
	return w, nil
}

// silentBefore is the standings.seen below which a device is admin.Silent.
func (c conn) silentBefore() int64 { return c.now - int64(admin.SilentAfter+seenSlack) }
