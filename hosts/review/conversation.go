package review

import (
	"slices"
	"strings"
	"time"

	"halofy-agent/hosts"
)

// conversation is a request in terms that all APIs share. An API feeds it the
// history in order, and it keeps what bears on the turn in progress.
type conversation struct {
	tools   []string // the names of the tools on offer
	prompt  string   // the latest text that holds a script
	results []string // of the tool calls since then
	latest  []string // what the user's side has said since the model last spoke
	// plain means that a side request gets a plain answer, whichever script it quotes.
	plain bool
}

// heard notes text from the user's side, where hosts also put notes of their own.
func (c *conversation) heard(text string) {
	c.latest = append(c.latest, text)
	if strings.Contains(text, Marker+"[") {
		c.prompt, c.results = text, nil
	}
}

// spoke notes a message from the model. A final one ends its script.
func (c *conversation) spoke(final bool) {
	c.latest = nil
	if final {
		c.prompt, c.results = "", nil
	}
}

// move is the model's next response, before an API words it.
type move struct {
	texts []string
	call  *hosts.ModelCall
	fail  int
	stall time.Duration
	bill  int64

	side, summary bool
}

// next works out the response from the request alone.
func (c *conversation) next(drivers []hosts.Driver) (move, error) {
	script, err := findScript(c.prompt)
	if err != nil && (!c.plain || len(c.tools) > 0) { // a side request may quote part of a script
		return move{}, err
	}
	for _, driver := range drivers {
		cue := driver.Signature().Summary
		if cue != "" && slices.ContainsFunc(c.latest, func(text string) bool { return strings.Contains(text, cue) }) {
			// The summary replaces the history, so it carries what is left to do.
			rest, _ := script.after(driver, c.results)
			return move{texts: []string{rest.Prompt("Summary of the conversation.")}, summary: true}, nil
		}
	}
	for _, driver := range drivers {
		if slices.Contains(c.tools, driver.Signature().Tool) {
			rest, results := script.after(driver, c.results)
			return rest.play(driver, results), nil
		}
	}
	// A side request, such as one for a title, may quote the prompt but can call no tool.
	var m move
	if !c.plain {
		m = script.play(nil, nil)
	}
	m.side = true
	return m, nil
}

// after skips the actions that results complete. It returns the steps that are
// left, and the results that belong to the first action among them.
func (s Script) after(driver hosts.Driver, results []string) (Script, []string) {
	rest := s
	for i, step := range s {
		action, ok := step.action()
		if !ok {
			continue
		}
		for used := 0; ; used++ {
			if _, more := driver.Next(action, results[:used]); !more {
				rest, results = s[i+1:], results[used:]
				break
			}
			if used < len(results) {
				continue
			}
			if used > 0 { // the steps before a begun action have been played
				rest = s[i:]
			}
			return rest, results
		}
	}
	return rest, nil
}

// play gathers steps into one response, up to the first action or failure.
func (s Script) play(driver hosts.Driver, results []string) move {
	var m move
	for _, step := range s {
		action, acts := step.action()
		switch {
		case acts && driver == nil:
			return m
		case acts:
			call, _ := driver.Next(action, results)
			m.call = &call
			return m
		case step.Fail != 0:
			m.fail = step.Fail
			return m
		case step.Say != "":
			m.texts = append(m.texts, step.Say)
		case step.Bill > 0:
			m.bill = step.Bill
		default:
			m.stall += time.Duration(step.Stall * float64(time.Second))
		}
	}
	return m
}
