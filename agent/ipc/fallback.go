package ipc

import (
	"io"
	"os"
	"time"
)

const (
	// lastResort is how long after the hook's start the fallback may answer. To give up is to let the
	// action through, so it is most of the 30 s that hosts allow a hook, however long the service took.
	lastResort = 5 * Patience
	// maxAttempts is how often a fallback that is killed, as when memory runs out, is started.
	maxAttempts = 5
)

// fallBack puts the frame to `halofy-agent hook`. Its answer comes as a Reply
// too, so that if it crashes, the host hears silence and not its exit code.
// The frame's id makes its events count once, however many attempts spool them.
func (p Place) fallBack(frame *Frame, deadline time.Time) (reply Reply) {
	for range maxAttempts {
		if p.attempt(frame, &reply, deadline) {
			break
		}
	}
	return reply
}

// attempt runs the fallback, and sets reply if that answers. It returns false if another attempt might do better.
func (p Place) attempt(frame *Frame, reply *Reply, deadline time.Time) (final bool) {
	stdin, toAgent, err := os.Pipe()
	if err != nil {
		return true
	}
	defer toAgent.Close()
	fromAgent, stdout, err := os.Pipe()
	if err != nil {
		return true
	}
	defer fromAgent.Close()
	agent, err := p.start([]string{"hook"}, stdin, stdout, nil)
	_, _ = stdin.Close(), stdout.Close()
	if err != nil {
		return true
	}

	giveUp := time.AfterFunc(time.Until(deadline), func() {
		_ = agent.Kill()
		_ = fromAgent.Close()
	})
	_ = frame.Message().Write(toAgent)
	answer, silent := ReadReply(fromAgent)
	if silent == nil { // it answers first and spools after, so a hung home cannot swallow a denial
		*reply = answer
		giveUp.Reset(min(Patience, time.Until(deadline)))
	}
	_, _ = io.Copy(io.Discard, fromAgent)
	if !giveUp.Stop() {
		return true
	}
	ended, err := agent.Wait()
	return err != nil || silent == nil && ended.Exited()
}
