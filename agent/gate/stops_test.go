package gate_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

var _ = DescribeTable("A turn that was told to stop", func(session, id string, after time.Duration, ignored bool) {
	var stops gate.Stops
	turn := hosts.Turn{Session: "session", ID: "turn"}
	Expect(stops.Ignored(turn)).To(BeFalse())
	response := event.Event{Type: event.Usage, Time: time.Now().Add(after), Turn: id, Tokens: &event.Tokens{Input: 1}}
	stops.Note(session, []hosts.Record{{Event: response}})
	Expect(stops.Ignored(turn)).To(Equal(ignored))
},
	Entry("has gone on once it has a further response", "session", "turn", time.Minute, true),
	Entry("has not if another session has one", "other", "turn", time.Minute, false),
	Entry("nor if a subagent has one", "session", "other", time.Minute, false),
	Entry("nor if an earlier one is read late", "session", "turn", -time.Minute, false),
)
