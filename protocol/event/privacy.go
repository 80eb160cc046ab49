package event

// Place says where in a conversation a secret or personal data was found.
type Place string

// The places.
const (
	InPrompt       Place = "prompt"
	InInstructions Place = "instructions" // the system prompt and the tools' descriptions, which only the gateway sees
	InToolCall     Place = "tool_call"
	InToolResult   Place = "tool_result"
	InReply        Place = "reply" // what the model wrote, a compaction's summary included
)

// Places lists every place.
func Places() []Place { return []Place{InPrompt, InInstructions, InToolCall, InToolResult, InReply} }

// Place returns where the content of an event of this type stands, or "" if it is no part of the conversation.
func (t Type) Place() Place {
	switch t {
	case Prompt, ToolCall, ToolResult, Reply:
		return Place(t)
	case Compaction:
		return InReply
	}
	return ""
}

// Action is what policy does about one finding.
type Action string

// The actions, from the mildest to the most severe.
const (
	Leave  Action = "allow"
	Redact Action = "redact"
	Block  Action = "block"
)

// Found records what policy did about one kind of finding. It never holds a value.
type Found struct {
	Kind   string `json:"kind"`
	Class  string `json:"class"` // secret, personal or custom
	Place  Place  `json:"place"`
	Action Action `json:"action"`
	Count  int    `json:"count"`
}

// Level is how much of a conversation is captured.
type Level string

// The levels, from the most to the least.
const (
	Full     Level = "full"
	Metadata Level = "metadata" // events without their Content
	Nothing  Level = "nothing"  // but token counts, while a budget applies
)

// Least returns whichever of two levels captures less. An empty one has no say.
func (l Level) Least(other Level) Level {
	if l == "" || other == Nothing || other == Metadata && l != Nothing {
		return other
	}
	return l
}
