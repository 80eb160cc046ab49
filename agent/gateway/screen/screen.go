// Package screen takes out of a model request what policy says must not leave.
//
// A host sends its whole conversation with every request, so a request is cut into
// pieces, one for each message, tool or other field, and a piece is searched only
// the first time that it is seen. What is remembered of it is a hash and where its
// findings are: never a value, and never a decision, which is made anew each time.
//
// Every byte outside a redacted finding goes on as it came, and a value always gets
// the same placeholder, so the provider's prompt cache keeps working.
package screen

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/agent/gateway/wire"
	"halofy-agent/hosts"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// Rules is what policy says for one request.
type Rules struct {
	Detector *detect.Detector
	// Patterns are the administrator's, which Detector finds too.
	Patterns *detect.Patterns
	Treat    func(detect.Finding, event.Place) event.Action
}

// Request is a body to screen.
type Request struct {
	API     wire.API
	Session string
	Body    string
}

// Result is a request as it may leave.
type Result struct {
	Body  string // empty if a finding blocks it
	Model string
	// Found counts the findings that block, and the others if they are new to the session.
	Found   []event.Found
	Blocked bool
}

// Screen screens one account's requests. It is safe for concurrent use.
type Screen struct {
	key    []byte
	memory memory
}

// New returns a Screen whose placeholders depend on a secret key, so that a value cannot be guessed from its own.
func New(key []byte) *Screen { return &Screen{key: key, memory: newMemory()} }

// Pass screens a request. An error says why it could not be inspected, and quotes nothing of it.
func (s *Screen) Pass(r Request, rules Rules) (Result, error) {
	pieces, outline, err := cut(r.Body)
	if err != nil {
		return Result{}, err
	}
	// The outline and the pieces are each well formed, or else the whole is not.
	if marks, err := s.marks(piece{text: outline}, r.API, rules); err != nil {
		return Result{}, err
	} else if slices.ContainsFunc(marks, func(m mark) bool { return rules.Treat(m.Finding, m.place) != event.Leave }) {
		return Result{}, errors.New("the name of one of its fields holds what may not be sent")
	}

	var result Result
	var changes []mark
	var news []digest
	for _, p := range pieces {
		if p.member == "model" {
			result.Model = hosts.Label(gjson.Parse(p.text))
		}
		marks, err := s.marks(p, r.API, rules)
		if err != nil {
			return Result{}, err
		}
		for _, m := range marks {
			action := rules.Treat(m.Finding, m.place)
			if told := s.memory.digest(r.Session+string(m.place)+string(action), m.standIn); !s.memory.has(told) {
				news = append(news, told)
				result.count(m, action)
			} else if action == event.Block {
				result.count(m, action)
			}
			if m.Start, m.End = m.Start+p.at, m.End+p.at; action != event.Leave {
				changes = append(changes, m)
			}
		}
	}
	if !result.Blocked {
		for _, told := range news {
			s.memory.put(told, nil)
		}
		result.Body = replace(r.Body, changes)
	}
	return result, nil
}

func (r *Result) count(m mark, action event.Action) {
	r.Blocked = r.Blocked || action == event.Block
	for i, f := range r.Found {
		if f.Kind == m.Kind && f.Place == m.place {
			r.Found[i].Count++
			return
		}
	}
	r.Found = append(r.Found, event.Found{Kind: m.Kind, Class: string(m.Class), Place: m.place, Action: action, Count: 1})
}

func replace(body string, changes []mark) string {
	if len(changes) == 0 {
		return body
	}
	var out strings.Builder
	out.Grow(len(body) + 64*len(changes))
	done := 0
	for _, m := range changes {
		if m.Start >= done { // an attachment has a mark for each finding in it
			out.WriteString(body[done:m.Start])
			out.WriteString(m.standIn)
			done = m.End
		}
	}
	out.WriteString(body[done:])
	return out.String()
}
