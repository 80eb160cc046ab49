package event

// Category is one thing that a person can consent to.
type Category string

// The categories of consent.
const (
	Prompts      Category = "prompts"
	Replies      Category = "replies"
	Tools        Category = "tools"
	TokenUsage   Category = "usage"
	Subscription Category = "subscription"
	Delivery     Category = "delivery"
	Setup        Category = "setup"
)

// Categories lists every category, in the order that consent screens show.
func Categories() []Category {
	return []Category{Prompts, Replies, Tools, TokenUsage, Subscription, Delivery, Setup}
}

// Needs returns the categories of which at least one must be consented to for
// e to be recorded at all. Session boundaries, decisions and gaps only frame a
// conversation, so any part of one brings them along.
func (e *Event) Needs() []Category {
	switch e.Type {
	case Prompt:
		return []Category{Prompts}
	case Reply:
		return []Category{Replies}
	case ToolCall, ToolResult:
		return []Category{Tools}
	case Usage:
		return []Category{TokenUsage}
	default:
		return []Category{Prompts, Replies, Tools, TokenUsage}
	}
}

// ContentNeeds returns the categories that must all be consented to for e to
// keep its Content.
func (e *Event) ContentNeeds() []Category {
	switch {
	case e.Type == Reply:
		return []Category{Replies}
	case e.Type == Compaction: // a summary retells the whole conversation
		return []Category{Prompts, Replies, Tools}
	case e.Tool != nil:
		return []Category{Tools}
	default:
		return []Category{Prompts}
	}
}
