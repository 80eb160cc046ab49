package content

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

// sweep takes out of some profiles all that the ledger has forgotten, knowing it by its marks. It
// looks only where this service has delivered, since another may be delivering to the same home.
func (p *pass) sweep(ctx context.Context, folders map[string][]string) {
	for _, host := range all.Hosts() {
		for _, folder := range folders[host.Spec().Name] {
			target, _ := p.Target(host, folder)
			in, _ := profileOf(host, target) // the usual places are still worth a look
			p.sweepRules(ctx, in)
			for _, supplement := range p.Supplements {
				files, _ := supplement.Plan(host, target) // it is only a search
				p.sweepEntries(ctx, in, supplement.owner(in), files...)
			}
			if in.Skills == "" {
				continue
			}
			p.sweepSkills(ctx, &place{in.Locate(in.Skills), []profile{in}}, nil)
			if permitter, ok := host.(hosts.Permitter); ok {
				setting := permitter.Permit(target, in.Locate(in.Skills+"/"+protocol.KnowledgeSkill))
				p.sweepEntries(ctx, in, permitOwner+in.Profile, setting)
			}
		}
	}
}

func (p *pass) sweepEntries(ctx context.Context, in profile, owner string, files ...edit.File) {
	if _, known := p.notes[owner]; !known && len(files) > 0 {
		p.record([]string{in.name}, false, p.Ledger.Remove(ctx, owner, files...))
	}
}

// knows reports whether the ledger has an owner for a path, which a link may have given another host's name.
func (p *pass) knows(prefix, path string) bool {
	if p.notes[prefix+path].Hosts != nil {
		return true
	}
	resolved := hosts.RealPath(path)
	for owner := range p.notes {
		// A skill's folder is never a link itself, so it goes by one name.
		other, same := strings.CutPrefix(owner, prefix)
		if same && (prefix != skillOwner || filepath.Base(other) == filepath.Base(path)) &&
			hosts.RealPath(other) == resolved {
			return true
		}
	}
	return false
}

// without returns the folders that others does not have, by host.
func without(folders, others map[string][]string) map[string][]string {
	rest := map[string][]string{}
	for host, all := range folders {
		for _, folder := range all {
			if !slices.Contains(others[host], folder) {
				rest[host] = append(rest[host], folder)
			}
		}
	}
	return rest
}

// Reach notes that an order's profiles are about to be written to.
func (s *State) Reach(order Order) {
	reached := without(s.Reached, nil) // a copy, since a consignment may hold the old one
	for host, folders := range without(order.Profiles, reached) {
		reached[host] = append(reached[host], folders...)
	}
	s.Reached = reached
}

// Former returns the profiles that have been delivered to, and that an order leaves out.
func (s *State) Former(order Order) map[string][]string { return without(s.Reached, order.Profiles) }

// Settle forgets those, once a report says that nothing is left there. It reports whether there were any.
func (s *State) Settle(order Order, report Report) (news bool) {
	cleared := s.Former(order)
	for host := range cleared {
		if report.Order != order.ID() || report.Hosts[host].Reason != "" {
			delete(cleared, host)
		}
	}
	s.Reached = without(s.Reached, cleared)
	return len(cleared) > 0
}
