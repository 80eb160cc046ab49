package policy

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
)

// tableOf reads an object of names and strings.
func tableOf(value ast.Value) (map[string]string, bool) {
	object, fits := value.(ast.Object)
	if !fits {
		return nil, false
	}
	table := make(map[string]string, object.Len())
	object.Foreach(func(name, text *ast.Term) {
		table[textOf(name)] = textOf(text)
		fits = fits && textOf(name) != "" && textOf(text) != ""
	})
	return table, fits
}

// checkTable is check for upstreams and patterns.
func (s setting) checkTable(value *ast.Term) error {
	table, fits := tableOf(value.Value)
	if !fits {
		return s.misuse()
	}
	if s.name == patternsSetting {
		_, err := detect.Compile(table)
		return err
	}
	var problems []error
	for _, api := range slices.Sorted(maps.Keys(table)) {
		problems = append(problems, checkUpstream(api, table[api]))
	}
	return errors.Join(problems...)
}

// checkProvider lets a further provider have a name of its own, unless that looks like a slip for a vendor's.
// Requests that were meant for the company's endpoint would then go to the vendor.
func checkProvider(name string) error {
	vendors := []string{"anthropic", "openai", "chatgpt", "gemini"}
	resembles := func(word string) bool {
		return strings.Contains(name, word) || levenshtein.ComputeDistance(name, word) <= 2
	}
	switch {
	case slices.Contains(vendors, name):
		return nil
	case len(name) > 40 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
		return fmt.Errorf("upstreams names %.50q; a name has up to 40 small letters, digits and dashes", name)
	case slices.ContainsFunc(append(vendors, "claude", "codex", "google"), resembles):
		return fmt.Errorf("upstreams names %q; use one of %q, or for a further provider a name unlike those", name, vendors)
	}
	return nil
}

// checkUpstream does not repeat the address, which may hold a password.
func checkUpstream(api, address string) error {
	if err := checkProvider(api); err != nil {
		return err
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("the upstream for %s is not a URL; write it like https://llm.example.com", api)
	}
	switch {
	case u.Scheme == "http" && !protocol.Loopback(u.Hostname()):
		return fmt.Errorf("the upstream for %s would send people's credentials in the clear; use https", api)
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return fmt.Errorf("the upstream for %s has a password, query or fragment; give only its base URL", api)
	}
	return nil
}

// patternCache compiles each combination of the layers' patterns once.
type patternCache struct {
	mu     sync.Mutex
	recent []compiledPatterns
}

type compiledPatterns struct {
	tables   []*ast.Term
	patterns *detect.Patterns
}

func (c *patternCache) compile(tables []*ast.Term) *detect.Patterns {
	if len(tables) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.recent {
		if slices.EqualFunc(known.tables, tables, (*ast.Term).Equal) {
			return known.patterns
		}
	}
	var all *detect.Patterns
	for _, value := range tables {
		table, _ := tableOf(value.Value)
		own, _ := detect.Compile(table) // checkTable has seen it compile
		all = all.And(own)
	}
	c.recent = append(c.recent[max(0, len(c.recent)+1-maxCached):], compiledPatterns{tables, all})
	return all
}
