// Package review finds out whether a host's real program does what its adapter
// declares. It takes no server, sign-in, key or root.
//
// The program runs in a throwaway home with a bare environment (stage.go), against
// the mock model of hosts/review. The real adapter is installed there, and its
// hooks lead to a stand-in for the service, which is made of the service's own gate,
// queue and transcript reader (standin.go). Each scene is one turn, and the checks
// on what came of it (scenes.go, settle.go, checks.go). Whatever the program started
// is ended afterwards (sweep.go).
//
// Machine-wide hooks fire too, and the device's policy applies as it does to any
// work: a review is no way around a gate. The profile is not an accepted one, so
// nothing of it is captured.
//
// Probe uses the same stage with the device's real service. Start reading at Run.
package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	mock "halofy-agent/hosts/review"
	"halofy-agent/protocol"
)

// Report is a review's evidence, and what helps to make sense of a failure.
type Report struct {
	mock.Evidence
	// Output is the end of what the host printed in the first turn that failed a check.
	Output string
	// Overruled means that the host did not send a prompt which the review allowed.
	Overruled bool
}

// Run reviews a host's program, which gets search as its PATH. A check that fails
// is no error: it is in the report.
func Run(ctx context.Context, host hosts.Reviewable, program, search string) (report Report, err error) {
	file, err := os.Open(program)
	if err != nil {
		return report, err
	}
	defer file.Close()
	digest := sync.OnceValues(func() (string, error) { return digestOf(file) })
	go digest() //nolint:errcheck // it is asked again below; a program may have hundreds of megabytes
	s, err := newStage(ctx, host, program, search)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, s.close(ctx)) }()

	version := s.version(ctx)
	service, err := startStandIn(ctx, s, version)
	if err != nil {
		return report, err
	}
	defer service.close()

	r := &reviewer{stage: s, service: service, wanted: mock.Checks(s.spec), found: map[string]mock.Check{}}
	r.note(s.installs(ctx, s.target(service.place))...)
	if r.found[mock.Install].Status == mock.Passed {
		if err := r.playAll(ctx); err != nil {
			return report, err
		}
	}
	sum, err := digest()
	if err != nil {
		return report, err
	}
	report = r.report
	report.Evidence = mock.Evidence{
		Format: mock.EvidenceVersion, Host: s.spec.Name, Version: cmp.Or(service.heard().version, version), Mode: "headless",
		OS: runtime.GOOS + "/" + runtime.GOARCH, Agent: protocol.Version, Digest: sum,
		Time: time.Now().UTC().Truncate(time.Second),
	}
	for _, name := range r.wanted {
		unreached := verdict(name, errors.New("the review did not get this far"))
		report.Checks = append(report.Checks, cmp.Or(r.found[name], unreached))
	}
	return report, nil
}

// Probe runs one turn of a host whose hooks lead to the service at place. With
// install, the adapter is put in the throwaway profile; without, only machine-wide
// hooks can fire. It returns whether the prompt reached the model. Whether a hook
// fired is for that service to say.
func Probe(
	ctx context.Context, host hosts.Reviewable, program, search string, place ipc.Place, install bool,
) (sent bool, err error) {
	s, err := newStage(ctx, host, program, search)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, s.close(ctx)) }()
	if install {
		if setup := hosts.Install(ctx, s.ledger, host, s.target(place)); setup.State != hosts.Configured {
			return false, errors.New(setup.Cause)
		}
	}
	t, err := s.play(ctx, "", mock.Script{{Say: "Hello."}})
	return len(t.requests) > 0, err
}

// reviewer is a review in progress.
type reviewer struct {
	*stage
	service *standIn
	wanted  []string
	found   map[string]mock.Check
	report  Report
}

// note keeps the checks that the Spec calls for, and reports whether none of them failed.
func (r *reviewer) note(checks ...mock.Check) bool {
	ok := true
	for _, c := range checks {
		if slices.Contains(r.wanted, c.Name) {
			r.found[c.Name], ok = c, ok && c.Status != mock.Failed
		}
	}
	return ok
}

func verdict(name string, failures ...error) mock.Check {
	if err := cmp.Or(failures...); err != nil {
		return mock.Check{Name: name, Status: mock.Failed, Detail: err.Error()}
	}
	return mock.Check{Name: name, Status: mock.Passed}
}

func digestOf(file io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
