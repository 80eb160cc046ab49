package content

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

// The owners in the ledger start with ownerPrefix, then a kind, then the path that they are about.
const (
	ownerPrefix = "content:"
	rulesOwner  = ownerPrefix + "rules:"
	skillOwner  = ownerPrefix + "skill:"
	permitOwner = ownerPrefix + "permit:"
)

// Home is the account's side of delivery.
type Home struct {
	Ledger      *edit.Ledger
	Supplements []Supplement
	// Target describes a host's profile, or returns false if that is not connected.
	Target func(host hosts.Host, profile string) (hosts.Target, bool)
	// Skill asks the service for a skill's files.
	Skill func(ctx context.Context, name string) (protocol.SkillBody, error)
}

// note is what the ledger keeps beside an owner.
type note struct {
	Hosts  []string `json:"hosts"`
	Digest string   `json:"digest,omitempty"` // of a skill, or of instructions
}

// wish is what one owner should have. Its files are worked out only when it is applied.
type wish struct {
	note
	apply func(ctx context.Context, owner string, w wish) (changed bool, err error)
}

// pass is one run over an account's files.
type pass struct {
	Home
	notes  map[string]note
	wishes map[string]wish
	report Report
	// unsure has the hosts whose place for instructions is not known. Theirs stay until they are outdated.
	unsure []string
	// watched has the paths at which a change may call for another pass.
	watched []string
}

// Deliver makes the account's files match a consignment. What goes wrong for one host or one
// skill is in the report, and stops no other. It also returns the paths that are worth watching.
func (h Home) Deliver(ctx context.Context, c Consignment) (report Report, watched []string, err error) {
	p, err := h.begin()
	if err != nil {
		return report, nil, err
	}
	p.report.Order = c.ID()
	p.sweep(ctx, c.Former)
	profiles := p.profiles(c.Order)
	p.wishRules(ctx, profiles, c.Text)
	p.wishSkills(ctx, profiles, c.Skills)
	p.wishSupplements(profiles)

	// Removal comes first, since a link may have made two owners' paths one file.
	var unwanted, skills []string
	for _, owner := range slices.Sorted(maps.Keys(p.notes)) {
		unsure := slices.ContainsFunc(p.notes[owner].Hosts, func(host string) bool { return slices.Contains(p.unsure, host) })
		stays := unsure && strings.HasPrefix(owner, rulesOwner) && p.notes[owner].Digest == c.Instructions
		if _, wanted := p.wishes[owner]; !wanted && !stays {
			unwanted = append(unwanted, owner)
		}
	}
	for i, err := range p.Ledger.RemoveAll(ctx, unwanted) {
		p.record(p.notes[unwanted[i]].Hosts, err == nil, err)
	}
	for _, owner := range slices.Sorted(maps.Keys(p.wishes)) {
		w := p.wishes[owner]
		if strings.HasPrefix(owner, skillOwner) {
			skills = append(skills, owner)
			continue
		}
		changed, err := w.apply(ctx, owner, w)
		p.record(w.Hosts, changed && err == nil, err)
	}
	for batch := range slices.Chunk(skills, edit.MaxBatch) {
		p.applySkills(ctx, batch)
	}
	maps.DeleteFunc(p.report.Hosts, func(host string, o Outcome) bool { return o.Reason == "" && c.Profiles[host] == nil })
	err = p.weighSkills()
	return p.report, p.watched, errors.Join(err, ctx.Err())
}

// Withdraw removes all that is there for some hosts alone. It needs no service. Each host's folders
// are those to search for what the ledger has forgotten.
func (h Home) Withdraw(ctx context.Context, folders map[string][]string) error {
	p, err := h.begin()
	if err != nil {
		return err
	}
	stays := func(host string) bool { _, goes := folders[host]; return !goes }
	owners := slices.DeleteFunc(slices.Sorted(maps.Keys(p.notes)), func(owner string) bool {
		return slices.ContainsFunc(p.notes[owner].Hosts, stays)
	})
	err = errors.Join(h.Ledger.RemoveAll(ctx, owners)...)
	p.sweep(ctx, folders)
	for _, outcome := range p.report.Hosts {
		if outcome.Reason != "" {
			err = errors.Join(err, &edit.Obstacle{Cause: outcome.Cause, Remedy: outcome.Remedy})
		}
	}
	return err
}

func (h Home) begin() (*pass, error) {
	p := &pass{Home: h, notes: map[string]note{}, wishes: map[string]wish{}, report: Report{Hosts: map[string]Outcome{}}}
	notes, err := h.Ledger.Notes(ownerPrefix)
	for owner, text := range notes {
		var n note
		_ = json.Unmarshal([]byte(text), &n) // without it, the owner is applied or removed all the same
		p.notes[owner] = n
	}
	return p, err
}

func (p *pass) profiles(order Order) (profiles []profile) {
	for _, host := range all.Hosts() {
		name := host.Spec().Name
		var seen []string
		for _, folder := range order.Profiles[name] {
			target, connected := p.Target(host, folder)
			if !connected || slices.Contains(seen, hosts.RealPath(folder)) {
				continue
			}
			seen = append(seen, hosts.RealPath(folder))
			found, err := profileOf(host, target)
			p.doubt(name, err)
			profiles = append(profiles, found)
		}
	}
	return profiles
}

func profileOf(host hosts.Host, target hosts.Target) (_ profile, err error) {
	loading := hosts.LoadingOf(host)
	if adjuster, ok := host.(hosts.Adjuster); ok {
		loading, err = adjuster.Adjust(target, loading)
	}
	return profile{host, host.Spec().Name, target, loading}, err
}

func (s Supplement) owner(in profile) string {
	return ownerPrefix + s.Name + ":" + in.name + ":" + in.Profile
}

func (p *pass) wishSupplements(profiles []profile) {
	for _, supplement := range p.Supplements {
		for _, profile := range profiles {
			files, err := supplement.Plan(profile.host, profile.Target)
			p.wish(supplement.owner(profile), note{Hosts: []string{profile.name}}, files, err)
		}
	}
}

// wish asks for files. With an error, what the owner has stays as it is.
func (p *pass) wish(owner string, n note, files []edit.File, err error) {
	p.wishes[owner] = wish{n, func(ctx context.Context, owner string, w wish) (bool, error) {
		if err != nil || len(files) == 0 && p.notes[owner].Hosts == nil {
			return false, err
		}
		return p.apply(ctx, owner, w, files)
	}}
}

func (p *pass) apply(ctx context.Context, owner string, w wish, files []edit.File) (bool, error) {
	return p.Ledger.Apply(ctx, owner, w.encoded(), files...)
}

func (n note) encoded() string {
	text, _ := json.Marshal(n) // strings only
	return string(text)
}

// doubt records whether something that a host's wishes depend on could be read.
func (p *pass) doubt(name string, err error) {
	if p.record([]string{name}, false, err); err != nil {
		p.unsure = append(p.unsure, name)
	}
}

// shortfall is an error with a reason of its own.
type shortfall struct{ Outcome }

func (s shortfall) Error() string { return s.Cause }

// record adds to some hosts' outcomes. Of several troubles, the first that needs attention stands.
func (p *pass) record(names []string, changed bool, err error) {
	var next Outcome
	if short, ok := errors.AsType[shortfall](err); ok {
		next = short.Outcome
	} else if obstacle, ok := errors.AsType[*edit.Obstacle](err); ok {
		next = Outcome{Reason: protocol.ReasonConflict, Cause: obstacle.Cause, Remedy: obstacle.Remedy}
	} else if err != nil {
		next = Outcome{Reason: protocol.ReasonWrite, Cause: err.Error() + "."}
	}
	for _, name := range names {
		was := p.report.Hosts[name]
		outcome := next
		if was.Reason != "" && (stateOf(was.Reason) == protocol.NeedsAttention || next.Reason == "") {
			outcome = was
		}
		outcome.Changed = was.Changed || changed
		p.report.Hosts[name] = outcome
	}
}
