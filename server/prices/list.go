package prices

import (
	_ "embed" // the list
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

//go:generate go run ./refresh list.json
//go:embed list.json
var embedded []byte

const (
	// MaxNames is the most names, with aliases, in one list.
	MaxNames = 20_000
	// MaxTiers is the most tiers in one price.
	MaxTiers = 16
)

// List is the public prices as they were known at one time.
type List struct {
	Source    string    `json:"source"`
	Retrieved time.Time `json:"retrieved"`
	Models    []Model   `json:"models"`
}

// Model is one model's names, in lower case, and its prices.
type Model struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Prices  Schedule `json:"prices"`
}

// Embedded returns the list that this release was built with.
func Embedded() (list List, err error) {
	err = json.Unmarshal(embedded, &list)
	return list, err
}

// Validate reports why l cannot be used, or nil.
func (l List) Validate() error {
	seen := map[string]bool{}
	for _, m := range l.Models {
		for _, name := range append([]string{m.Name}, m.Aliases...) {
			if name == "" || seen[name] {
				return fmt.Errorf("the name %.80q is empty, or is given twice", name)
			}
			seen[name] = true
		}
		if err := m.Prices.Validate(); err != nil {
			return fmt.Errorf("the price of %.80q is not valid: %w", m.Name, err)
		}
	}
	if len(seen) == 0 || len(seen) > MaxNames {
		return fmt.Errorf("it names %d models, and a list has 1 to %d", len(seen), MaxNames)
	}
	return nil
}

// Validate reports why s cannot price a response, or nil.
func (s Schedule) Validate() error {
	if len(s) == 0 {
		return errors.New("it is empty")
	}
	for _, price := range s {
		if len(price.Tiers) == 0 || len(price.Tiers) > MaxTiers || price.Tiers[0].Above != 0 {
			return fmt.Errorf("it must have 1 to %d tiers, of which the first starts at 0 tokens", MaxTiers)
		}
		for i, t := range price.Tiers {
			rates := []int64{t.Input, t.CacheRead, t.CacheWrite, t.CacheWrite1h, t.Output}
			if slices.Min(rates) < 0 || slices.Max(rates) > MaxRate {
				return fmt.Errorf("a million tokens must cost from $0 to $%d", MaxRate/Dollar)
			}
			if i > 0 && t.Above <= price.Tiers[i-1].Above {
				return errors.New("its tiers are out of order")
			}
		}
	}
	return nil
}
