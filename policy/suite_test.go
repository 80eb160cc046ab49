package policy_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func TestPolicy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Policy")
}

var reviewed = []protocol.Review{{Host: "claude-code", Version: "2.1.291", Status: protocol.Reviewed}}

// source makes a policy of one file, whose rules start on line 2.
func source(gate, rules string) bundle.Source {
	return bundle.Source{"rules.rego": fmt.Appendf(nil, "package halofy.%s\n%s", gate, rules)}
}

func with(src bundle.Source, name, text string) bundle.Source {
	src[name] = []byte(text)
	return src
}

func based(src bundle.Source) bundle.Release { return bundle.Release{Base: bundle.Layer{Source: src}} }

func engine(src bundle.Source) *policy.Engine {
	GinkgoHelper()
	return released(based(src))
}

// released publishes a release, as far as this package goes, and loads it.
func released(release bundle.Release) *policy.Engine {
	GinkgoHelper()
	Expect(policy.CheckRelease(context.Background(), release)).To(Succeed())
	e, err := policy.New(context.Background(), policy.Options{Release: release, Revision: 7, Reviews: reviewed})
	Expect(err).NotTo(HaveOccurred())
	return e
}

// shipped returns the default policy, for a table of specs to share.
func shipped() func() *policy.Engine {
	return sync.OnceValue(func() *policy.Engine { return engine(nil) })
}

func decide(e *policy.Engine, q policy.Question) policy.Decision {
	return e.Decide(context.Background(), q)
}

func at(moment string) policy.Question {
	return policy.Question{Moment: moment, Standing: policy.Standing{
		Person:  policy.Person{Email: "ada@example.com", Team: "acme/eng", Role: "member"},
		Device:  policy.Device{Hostname: "box", OS: "linux", Managed: true},
		Account: policy.Account{Name: "ada", Home: "/home/ada", Consented: true},
		Host:    policy.Host{Name: "claude-code", Version: "2.1.291", Mode: "interactive", Permission: "default"},
		Project: "/home/ada/app",
	}}
}

func calling(call event.Call) policy.Question {
	q := at("tool")
	q.Call = &call
	return q
}

func running(script string) policy.Question {
	return calling(event.Call{Name: "Bash", Kind: event.Shell, Script: script})
}

func ids(d policy.Decision) []string {
	var all []string
	for _, finding := range d.Findings {
		all = append(all, finding.ID)
	}
	return all
}
