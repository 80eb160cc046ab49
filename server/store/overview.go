package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/sync/errgroup"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Overview counts the devices of a team, or all in the caller's reach.
func (s *Store) Overview(ctx context.Context, q admin.TeamQuery) (admin.Overview, error) {
	o := admin.Overview{
		Funnel: map[admin.Stage]int{}, Health: map[protocol.Status]int{}, Sharing: map[string]int{},
		Delivery: map[string]int{}, Findings: []admin.Tally{}, Agents: []admin.Tally{}, Hosts: []admin.Tally{},
	}
	c := s.reading(ctx)
	w, err := c.counted(q.Team)
	if err != nil {
		return o, err
	}
	var both errgroup.Group
	both.Go(func() error { return c.countStandings(&o, w.clone()) })
	both.Go(func() error { return c.countMarks(&o, w.clone()) })
	err = both.Wait()
	slices.SortStableFunc(o.Findings, func(a, b admin.Tally) int {
		return cmp.Or(admin.Severity(protocol.Status(b.Status))-admin.Severity(protocol.Status(a.Status)),
			b.Devices-a.Devices)
	})
	slices.SortFunc(o.Agents, newestFirst)
	slices.SortStableFunc(o.Hosts, newestFirst)
	return o, err
}

func (w *conditions) clone() conditions {
	return conditions{slices.Clone(w.terms), slices.Clone(w.args)}
}

func (c conn) countStandings(o *admin.Overview, w conditions) error {
	stages, agents := admin.Stages(), map[string]int{}
	for _, stage := range stages {
		o.Funnel[stage] = 0
	}
	w.add(`stage <> 'revoked'`)
	silent := w.bind(`count(*) FILTER (WHERE seen < ?)`, c.silentBefore())
	err := c.each(func(row scanner) error {
		var s standing
		var devices, silent int
		err := row.Scan(&s.stage, &s.worst, &s.agent, &devices, &silent)
		for _, stage := range stages[:slices.Index(stages, s.stage)+1] {
			o.Funnel[stage] += devices
		}
		o.Health[s.worst] += devices
		o.Silent += silent
		agents[s.agent] += devices
		return err
	}, `SELECT stage, worst, agent, count(*), `+silent+` FROM standings s`+w.where()+` GROUP BY stage, worst, agent`,
		w.args...)
	for version, devices := range agents {
		status := "current"
		if outdated(version) {
			status = "outdated"
		}
		o.Agents = append(o.Agents, admin.Tally{Name: "halofy-agent", Version: version, Status: status, Devices: devices})
	}
	return err
}

func (c conn) countMarks(o *admin.Overview, w conditions) error {
	return c.each(func(row scanner) error {
		var kind string
		var t admin.Tally
		err := row.Scan(&kind, &t.Name, &t.Version, &t.Status, &t.Devices)
		switch kind {
		case findingMark:
			o.Findings = append(o.Findings, t)
		case hostMark:
			o.Hosts = append(o.Hosts, t)
		case sharingMark:
			o.Sharing[t.Name] = t.Devices
		case deliveryMark:
			o.Delivery[t.Name] = t.Devices
		}
		return err
	}, `SELECT kind, name, version, status, count(*) FROM marks s`+w.where()+
		` GROUP BY kind, name, version, status ORDER BY kind, name, version, status`, w.args...)
}

// newestFirst orders programs by name, and then by version. One that cannot be read comes last.
func newestFirst(a, b admin.Tally) int {
	read := func(t admin.Tally) *semver.Version {
		version, _ := semver.NewVersion(t.Version)
		return cmp.Or(version, &semver.Version{})
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), read(b).Compare(read(a)), cmp.Compare(a.Version, b.Version))
}

// outdated reports whether a version of the agent is older than this server.
func outdated(agent string) bool {
	version, unreadable := semver.NewVersion(agent)
	return unreadable == nil && version.LessThan(semver.MustParse(protocol.Version))
}
