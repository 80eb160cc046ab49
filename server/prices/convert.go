package prices

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/protocol/input"
)

// PublicList is where genai-prices publishes its current data.
const PublicList = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json"

// makers are the providers whose prices are taken. Of two with one name, the
// earlier stands. Resellers are left out: a response is priced by its model.
const makers = "anthropic openai google x-ai meta mistral deepseek moonshotai minimax zai zhipuai cursor"

type publicProvider struct {
	ID     string
	Models []struct {
		ID     string
		Match  publicMatch
		Prices json.RawMessage
	}
}

type publicMatch struct {
	Or               []publicMatch
	Equals, Contains string
	StartsWith       string `json:"starts_with"`
}

// names returns the names that m spells out. A prefix counts only as a whole name.
func (m publicMatch) names() (names []string) {
	if name := cmp.Or(m.Equals, m.StartsWith, m.Contains); name != "" && strings.TrimRight(name, "-@") == name {
		names = append(names, strings.ToLower(name))
	}
	for _, other := range m.Or {
		names = append(names, other.names()...)
	}
	return names
}

// Convert reads the JSON that genai-prices publishes, and returns the models that
// are priced by input and output tokens.
func Convert(data []byte) (models []Model, err error) {
	var providers []publicProvider
	if err := json.Unmarshal(input.Decode(data), &providers); err != nil {
		return nil, fmt.Errorf("it is not the JSON of genai-prices: %.200w", err)
	}
	taken := map[string]bool{}
	take := func(name string) (before bool) {
		before, taken[name] = taken[name], true
		return before
	}
	for maker := range strings.FieldsSeq(makers) {
		i := slices.IndexFunc(providers, func(p publicProvider) bool { return p.ID == maker })
		if i < 0 {
			continue
		}
		for _, m := range providers[i].Models {
			schedule, err := convertSchedule(m.Prices)
			if err != nil {
				return nil, fmt.Errorf("the price of %.80q cannot be read: %.200w", m.ID, err)
			}
			if name := strings.ToLower(m.ID); schedule != nil && !take(name) {
				models = append(models, Model{name, slices.DeleteFunc(m.Match.names(), take), schedule})
			}
		}
	}
	slices.SortFunc(models, func(a, b Model) int { return cmp.Compare(a.Name, b.Name) })
	if err := (List{Models: models}).Validate(); err != nil {
		return nil, err
	}
	return models, nil
}
