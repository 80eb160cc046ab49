package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode"

	"halofy-agent/protocol/event"
)

// The limits of one Release.
const (
	MaxReleaseFiles = 2 * MaxFiles // of all layers together
	MaxReleaseBytes = 2 * MaxBytes
	MaxTeams        = 200 // that have a layer, and that a Stage names
	MaxSwitches     = 500
	MaxReviews      = 5000
)

var errReleaseTooLarge = fmt.Errorf("the release is over its limit of %d files or %d MiB in all its layers; "+
	"publish less, or remove a layer", MaxReleaseFiles, MaxReleaseBytes>>20)

// Validate reports why r cannot be published, whatever its files say.
func (r Release) Validate() error {
	if len(r.Teams) > MaxTeams || r.Stage != nil && len(r.Stage.Teams) > MaxTeams || len(r.Switches) > MaxSwitches {
		return fmt.Errorf("the release is over its limit of %d teams or %d switches; name a team further up instead",
			MaxTeams, MaxSwitches)
	}
	if len(r.Reviews) > MaxReviews {
		return fmt.Errorf("the release is over its limit of %d approved versions; withdraw some old ones", MaxReviews)
	}
	var problems []error
	files, size := 0, 0
	for part := range r.Parts() {
		problems = append(problems, part.Blame(part.Source.Validate()))
		for _, content := range part.Source {
			files, size = files+1, size+len(content)
		}
	}
	if files > MaxReleaseFiles || size > MaxReleaseBytes {
		return errReleaseTooLarge
	}
	for _, team := range slices.Sorted(maps.Keys(r.Teams)) {
		problems = append(problems, checkTeam(team))
	}
	if r.Stage != nil {
		problems = append(problems, r.Stage.validate())
	}
	for _, s := range r.Switches {
		problems = append(problems, s.Validate())
	}
	return cmp.Or(problems...)
}

// Part is a layer with its place in a Release. The Base has neither a Team nor Staged.
type Part struct {
	Layer
	Staged bool
	Team   string
}

// Parts yields the Base, any Stage, and then the teams' layers, each before those below it.
func (r Release) Parts() iter.Seq[Part] {
	parts := []Part{{Layer: r.Base}}
	if r.Stage != nil {
		parts = append(parts, Part{Layer: r.Stage.Layer, Staged: true})
	}
	for _, team := range slices.Sorted(maps.Keys(r.Teams)) {
		parts = append(parts, Part{Layer: r.Teams[team], Team: team})
	}
	return slices.Values(parts)
}

// Blame says of an error, if there is one, which layer it is in.
func (p Part) Blame(err error) error {
	switch {
	case err != nil && p.Staged:
		return fmt.Errorf("the staged policy: %w", err)
	case err != nil && p.Team != "":
		return fmt.Errorf("the policy of %.80s: %w", p.Team, err)
	}
	return err
}

func (s *Stage) validate() error {
	switch {
	case s.Percent < 0 || s.Percent > everyone:
		return fmt.Errorf("a rollout cannot cover %d percent; give a number from 0 to %d", s.Percent, everyone)
	case s.Percent == 0 && len(s.Teams) == 0:
		return errors.New("the rollout covers no one; name a team or a percentage")
	}
	for _, team := range s.Teams {
		if err := checkTeam(team); err != nil {
			return err
		}
	}
	return nil
}

// Validate reports what is wrong with a switch. It takes any host's name, since a
// release must open on an agent that knows fewer hosts than its server.
func (s Switch) Validate() error {
	fixed := []string{
		"gate:host", "gate:consent", "gate:budget", "gate:privacy", "gate:tool",
		"collector:transcripts", "collector:subscriptions",
	}
	host, isAdapter := strings.CutPrefix(s.Name, "adapter:")
	if !slices.Contains(fixed, s.Name) && (!isAdapter || !isName(host)) {
		return fmt.Errorf("%.80q is not a switch; use adapter:HOST or one of %s", s.Name, strings.Join(fixed, ", "))
	}
	if s.Team == "" {
		return nil
	}
	return checkTeam(s.Team)
}

// checkTeam insists on the server's spelling, because no other would match anyone.
func checkTeam(team string) error {
	odd := func(part string) bool { return !isName(part) }
	if len(team) > event.MaxLabel || slices.ContainsFunc(strings.Split(team, "/"), odd) {
		return fmt.Errorf("%.80q is not a team; write a path in lower case, such as acme/eng", team)
	}
	return nil
}

func isName(name string) bool {
	stray := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", r)
	}
	return name != "" && len(name) <= event.MaxLabel && name == strings.ToLower(name) && !strings.ContainsFunc(name, stray)
}
