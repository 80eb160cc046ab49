package gateway_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/ipc"
)

var _ = It("A request is taken for its own session's, however many there have been", func() {
	var sessions gateway.Sessions
	start := func(n int) {
		payload := fmt.Appendf(nil, `{"hook_event_name":"SessionStart","session_id":"s%d","cwd":"/p%[1]d"}`, n)
		frame := &ipc.Frame{Args: []string{"claude-code", "SessionStart"}, Payload: payload}
		sessions.Hear(gate.Decode(frame, &gate.Subject{}))
	}
	start(0)
	for n := range 1100 {
		start(n + 1)
		request := sessions.Find(gateway.Call{Host: "claude-code", Session: fmt.Sprint("s", n)})
		Expect(request.Project).To(Equal(fmt.Sprint("/p", n)))
	}
})
