package prices_test

import (
	"strings"
	"testing"
	"time"

	"halofy-agent/protocol/event"
	"halofy-agent/server/prices"
)

// No list that is taken makes usage cost less than nothing.
func FuzzConvert(f *testing.F) {
	f.Add([]byte(`[{"id":"openai","models":[{"id":"A","match":{"or":[{"equals":"b"}]},"prices":{"input_mtok":1.25,` +
		`"output_mtok":{"base":10,"tiers":[{"start":200000,"price":15}]}}}]}]`))
	f.Add([]byte(`[{"id":"deepseek","models":[{"id":"a","prices":[{"prices":{"input_mtok":1,"output_mtok":2}},` +
		`{"constraint":{"start_time":"00:30:00Z","end_time":"16:30:00Z"},"prices":{"input_mtok":1e9,"output_mtok":-1}}]}]}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		models, _ := prices.Convert(data)
		for _, m := range models {
			tokens := event.Tokens{Input: 1e9, CacheRead: 1e9, CacheWrite: 1e9, Output: 1e9}
			cost, _ := m.Prices.Cost(tokens, time.Unix(1_800_000_000, 0))
			if cost.Total() < 0 || m.Name != strings.ToLower(m.Name) {
				t.Fatalf("%+v costs %+v", m, cost)
			}
		}
	})
}
