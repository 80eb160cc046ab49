package protocol

import (
	"fmt"
	"slices"
	"time"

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
	// Since is when Version was last raised. A consent to an earlier one covers nothing from then on.
	Since time.Time `json:"since,omitzero"`
}

// Describe says in plain words what consenting to a category shares.
func Describe(category event.Category) string {
	return map[event.Category]string{
		event.Prompts:      "What you type to the coding agent, and the folder you work in.",
		event.Replies:      "What the coding agent answers.",
		event.Tools:        "The commands and tools it runs and their results, which can include your files.",
		event.TokenUsage:   "Which models it uses and how many tokens, to work out cost.",
		event.Subscription: "Whether it runs on a subscription or an API key, and the plan's name.",
		event.Delivery:     "Your organization may add its instructions, skills and memory tools to the coding agent.",
		event.Setup:        "Instruction and skill files and a few settings, only from folders that you choose later.",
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
		{"Who sees it", fmt.Sprintf("It goes to the server of %s. Its administrators see times, tool names and costs. "+
			"Reading content takes a permission of its own, and each read is shown to you. "+
			"They may copy records to their own security log.", d.Organization)},
		{"For how long", fmt.Sprintf("Content is kept for %d days, or longer under a legal hold. Times, tool names and "+
			"token counts are kept longer. If the period is lengthened, you are asked again.", d.RetentionDays)},
		{"Secrets", "Passwords and keys are removed on this device first. Detection is not perfect: " +
			"one that it misses is shared like any other text."},
		{"Memory", "With delivery and tools, the coding agent can save notes on the server. They are kept until they " +
			"are removed, and a team reads those that are saved for it."},
		{"Your control", "`halofy-agent activity` shows what was collected and who has read it. `pause` stops sharing, " +
			"`consent` narrows it, and `exclude` keeps a folder out unless your organization forbids that."},
		{"Budgets", "If a budget applies to you, token counts are still sent during a pause, " +
			"and work whose tokens cannot be counted may be refused."},
		{"Either way", "Your organization's rules for coding agents apply on this device, and it reports " +
			"which agents are installed and whether they are healthy. The rules may send requests to the model " +
			"through a gateway on this device, which takes secrets out and keeps neither their text nor your credentials."},
	}
}
