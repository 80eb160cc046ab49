package review

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
)

// Exchange is one request that the model received, and what it answered.
type Exchange struct {
	Method string      `json:"method"`
	Path   string      `json:"path"`
	Header http.Header `json:"header"`
	Body   string      `json:"body"`

	Status  int          `json:"status"`       // 0 during a stall, and if the host gave up on it
	ID      string       `json:"id,omitempty"` // the response's, as the host saw it
	Model   string       `json:"model,omitempty"`
	Replies []string     `json:"replies,omitempty"`
	Billed  event.Tokens `json:"billed"`
	// Side marks a request that is no step of a turn, such as one for a title.
	Side bool `json:"side,omitempty"`
	// Summary marks a request to compact the conversation.
	Summary bool `json:"summary,omitempty"`
}

// Exchanges is a model's record, in order of arrival.
type Exchanges []Exchange

// Billed adds up what the responses cost.
func (all Exchanges) Billed() event.Tokens {
	var total event.Tokens
	for _, e := range all {
		total.Input += e.Billed.Input
		total.CacheRead += e.Billed.CacheRead
		total.CacheWrite += e.Billed.CacheWrite
		total.Output += e.Billed.Output
		total.Reasoning += e.Billed.Reasoning
	}
	return total
}

// Containing returns the exchanges whose request holds text, however the host
// escaped it.
func (all Exchanges) Containing(text string) Exchanges {
	return slices.DeleteFunc(slices.Clone(all), func(e Exchange) bool {
		return !strings.Contains(e.Body, text) && !holds(gjson.Parse(e.Body), text)
	})
}

func holds(value gjson.Result, text string) bool {
	if value.Type != gjson.JSON {
		return strings.Contains(value.Str, text)
	}
	found := false
	value.ForEach(func(_, inner gjson.Result) bool {
		found = holds(inner, text)
		return !found
	})
	return found
}

// Exchanges returns the record so far.
func (m *Model) Exchanges() Exchanges {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append(Exchanges{}, m.exchanges...)
}

// received records a request and returns its number, counting from 1.
func (m *Model) received(e Exchange) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.exchanges = append(m.exchanges, e)
	return len(m.exchanges)
}

func (m *Model) update(n int, change func(*Exchange)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.exchanges[n-1])
}

// report gives the record to another process.
func (m *Model) report(w http.ResponseWriter, _ *http.Request) {
	all := m.Exchanges()
	writeJSON(w, http.StatusOK, object{"billed": all.Billed(), "exchanges": all})
}

// bill prices response n. The counts have ranges that do not meet, and
// periods with no common factor, so that a count which is dropped, repeated or
// put in the wrong column changes a total. They stay too small to fill a context.
func bill(n int, input int64) event.Tokens {
	i := int64(n)
	return event.Tokens{
		Input:      cmp.Or(input, 2000+i*137%997),
		CacheRead:  5000 + i*733%4999,
		CacheWrite: 700 + i*61%499,
		Output:     100 + i*29%251,
		Reasoning:  10 + i*7%83,
	}
}
