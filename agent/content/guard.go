package content

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/policy"
	"halofy-agent/policy/footprint"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Register is the skills that are ours in an account, or lately were. It is in the snapshot, so
// that the guard holds in an outage too.
type Register struct {
	Skills  map[string]Managed `json:"skills,omitempty"`
	Expires time.Time          `json:"expires,omitzero"`
	// Open is as in State.
	Open map[string]time.Time `json:"open,omitempty"`
}

// Managed is one skill of a Register.
type Managed struct {
	// Published is the digest that it should have, or empty if it is retired.
	Published string `json:"published,omitempty"`
	// Folders has the digest that the companion last found in each folder that we have put it in.
	Folders map[string]string `json:"folders,omitempty"`
	// Superseded is when its files were last replaced or removed.
	Superseded time.Time `json:"superseded,omitzero"`
}

// Register returns what the guard needs to know under an order.
func (s *State) Register(order Order) Register {
	if len(s.Report.Skills)+len(s.Superseded) == 0 {
		return Register{}
	}
	r := Register{Skills: map[string]Managed{}, Expires: s.Expires(), Open: s.Open}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(s.Superseded)), maps.Keys(s.Report.Skills)) {
		r.Skills[name] = Managed{order.Skills[name], s.Report.Skills[name], s.Superseded[name]}
	}
	return r
}

// Use is a hook, as far as the guard is concerned.
type Use struct {
	hosts.Hook
	Host          string
	Profile, Home string
	Began         func() time.Time // when its conversation did, or zero if that is not known
}

// Facts returns what policy is told of each managed skill that a hook is about. For any other
// hook it asks nothing. inquire returns false if the account could not be asked.
func (r Register) Facts(use Use, now time.Time, inquire func(Inquiry) (Finding, bool)) (facts []policy.Skill) {
	if len(r.Skills) == 0 {
		return nil
	}
	by, named := r.named(use)
	if len(named) == 0 {
		return nil
	}
	host, _ := all.Named(use.Host)
	began, open := r.Open[Conversation(use.Host, use.Session)]
	if !open {
		began = use.Began()
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		managed := r.Skills[name]
		finding, answered := inquire(Inquiry{
			Name: name, Host: use.Host, Target: hosts.Target{Profile: use.Profile, Home: use.Home}, Project: use.Project,
			Ours: named[name], Direct: by == policy.ByFile,
		})
		if !answered {
			for _, folder := range named[name] {
				finding.Digests = append(finding.Digests, managed.Folders[folder])
			}
			finding.Digests = slices.DeleteFunc(finding.Digests, func(digest string) bool { return digest == "" })
		}
		skill := policy.Skill{
			Name: name, By: by, Published: managed.Published, Found: finding.Digests, Own: finding.Own,
			Cached: hosts.LoadingOf(host).Caches,
		}
		if expired(r.Expires, now) {
			skill.Published = ""
		}
		if !began.IsZero() {
			skill.Predates = new(began.Before(managed.Superseded))
		}
		facts = append(facts, skill)
	}
	return facts
}

// named returns how a hook names skills, and for each managed one the folders of ours that it may mean.
func (r Register) named(use Use) (by string, named map[string][]string) {
	var names []string
	switch call := use.Call; {
	case use.Moment == hosts.BeforePrompt && use.Command != "":
		by, names = policy.ByCommand, []string{strings.ToLower(use.Command)}
	case use.Moment == hosts.BeforePrompt && len(use.Records) > 0 && use.Records[0].Event.Content != nil:
		if prompt := use.Records[0].Event.Content.Text; strings.ContainsAny(prompt, "/$") {
			host, _ := all.Named(use.Host)
			by, names = policy.ByCommand, hosts.LoadingOf(host).Invoked(prompt)
		}
	case use.Moment != hosts.BeforeTool || call == nil:
	case call.Kind == event.Skill:
		by, names = policy.ByTool, []string{strings.ToLower(strings.TrimPrefix(strings.TrimSpace(call.Target), "/"))}
	case call.Kind != event.Write && mentionsSkills(use):
		return policy.ByFile, r.holding(footprint.Paths(call, use.Project, use.Home))
	}
	for _, name := range names {
		if managed, ours := r.Skills[name]; ours {
			if named == nil {
				named = map[string][]string{}
			}
			named[name] = slices.Sorted(maps.Keys(managed.Folders))
		}
	}
	return by, named
}

// mentionsSkills spares nearly every call the work of finding its paths.
func mentionsSkills(use Use) bool {
	mentions := func(text string) bool {
		return strings.Contains(text, "skills") || strings.Contains(text, protocol.SkillEntry)
	}
	return mentions(use.Call.Script) || mentions(use.Call.Dir) || mentions(use.Project) ||
		slices.ContainsFunc(use.Call.Paths, mentions)
}

// holding returns the folders of ours that some paths are in.
func (r Register) holding(paths []string) map[string][]string {
	named := map[string][]string{}
	for _, path := range paths {
		for step := range strings.SplitSeq(strings.ToLower(path), "/") {
			for folder := range r.Skills[step].Folders {
				within := strings.HasPrefix(strings.ToLower(path)+"/", strings.ToLower(filepath.ToSlash(folder))+"/")
				if within && !slices.Contains(named[step], folder) {
					named[step] = append(named[step], folder)
				}
			}
		}
	}
	return named
}
