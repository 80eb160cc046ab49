package protocol

import (
	"fmt"
	"slices"

	"halofy-agent/protocol/event"
)

// Consent is what a person agreed to for one account. With no categories, the
// person is signed in and has declined.
type Consent struct {
	Disclosure int              `json:"disclosure"` // the version that the person was shown
	Hosts      []string         `json:"hosts"`
	Categories []event.Category `json:"categories"`
}

// Covers reports whether c includes the category for the host.
func (c Consent) Covers(host string, category event.Category) bool {
	return slices.Contains(c.Hosts, host) && slices.Contains(c.Categories, category)
}

// Permits reports whether e may be recorded under c, if only as metadata.
func (c Consent) Permits(e *event.Event) bool {
	return slices.ContainsFunc(e.Needs(), func(need event.Category) bool { return c.Covers(e.Host, need) })
}

// Shares reports whether e may keep its content under c.
func (c Consent) Shares(e *event.Event) bool {
	return !slices.ContainsFunc(e.ContentNeeds(), func(need event.Category) bool { return !c.Covers(e.Host, need) })
}

// Disclosure is what a consent screen says. The terminal and the approval page
// both render it, so that they cannot differ.
type Disclosure struct {
	Version       int    `json:"version"`
	Organization  string `json:"organization"`
	RetentionDays int    `json:"retention_days"`
}

// Describe says in plain words what consenting to a category shares.
func Describe(category event.Category) string {
	return map[event.Category]string{
		event.Prompts:      "What you type to the coding agent, and the folder you work in.",
		event.Replies:      "What the coding agent answers.",
		event.Tools:        "The commands and tools it runs and their results, which can include your files.",
		event.TokenUsage:   "Which models it uses and how many tokens, to work out cost.",
		event.Subscription: "Whether it runs on a subscription or an API key, and the plan's name.",
		event.Delivery:     "Your organization may add its instructions and skills to the coding agent.",
		event.Setup:        "Your instruction and skill files, only from folders that you choose later.",
	}[category]
}

// Term is one question that a person has before consenting, with its answer.
type Term struct {
	Question string
	Answer   string
}

// Terms returns the rest of the consent screen.
func (d Disclosure) Terms() []Term {
	return []Term{
		{"Who sees it", fmt.Sprintf("The administrators of %s. It goes to their server and nowhere else.", d.Organization)},
		{"For how long", fmt.Sprintf(
			"Content is kept for %d days. Times, tool names and token counts are kept longer.", d.RetentionDays)},
		{"Secrets", "Passwords and keys are removed on this device first. Detection is good, but not perfect."},
		{"Your control", "`halofy-agent pause` stops sharing at any time, and `halofy-agent consent` narrows it."},
		{"Budgets", "If a budget applies to you, token counts are still sent during a pause, " +
			"and work whose tokens cannot be counted may be refused."},
		{"Either way", "Your organization's rules for coding agents apply on this device, and it reports " +
			"which agents are installed and whether they are healthy."},
	}
}
