package memory

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The names of the tools. The device answers Handoff, and the server the others.
const (
	Write      = "mem_write"
	Read       = "mem_read"
	Search     = "mem_search"
	Assemble   = "mem_assemble"
	Count      = "mem_stats"
	Directives = "mem_policy"
	Forget     = "mem_forget"
	Handoff    = "handoff"
)

// IsTool reports whether a name is that of one of the tools.
func IsTool(name string) bool {
	return slices.Contains([]string{Write, Read, Search, Assemble, Count, Directives, Forget, Handoff}, name)
}

type arguments = map[string]*jsonschema.Schema

// Tools defines the server's tools.
func Tools() []*mcp.Tool {
	const maxLabel = 256
	budget := func() *jsonschema.Schema {
		return number("The most tokens to return; 2000 unless given.", MaxTokenBudget)
	}
	write := tool(Write, "Save one durable fact, decision or preference for later sessions and other coding agents. "+
		"To correct a memory, search for it and pass its id as supersedes.", arguments{
		"scope": choice("Who sees it: you in any coding agent (user), you in this one (assistant), your team, "+
			"or the whole organization (administrators only).", "user", "assistant", "team", "org"),
		"content":    text("The memory, as a statement that stands alone.", MaxContent),
		"type":       choice("fact unless given.", Fact, Preference, "episode", "entity", "concept"),
		"supersedes": text("The id of a memory in the same scope that this one corrects.", maxLabel),
		"eventTime":  text("When it happened, as 2026-05-01 or in RFC 3339.", maxLabel),
		"session":    text("A label for the session that it comes from.", maxLabel),
		"verbatim":   flag("Merge it only with a memory that is the same to the letter."),
		"async":      flag("Has no effect: a write is stored before it is answered."),
	}, "scope", "content")
	write.Annotations.ReadOnlyHint = false

	forget := tool(Forget, "Delete memories for good, only when the person asks. Anyone may forget one that they "+
		"wrote; all else takes an administrator.", arguments{
		"kind":  choice("What value names.", "memory", "actor", "entity", "namespace"),
		"value": text("A memory's id, an author's email, a name that memories mention, or a namespace.", maxLabel),
	}, "kind", "value")
	forget.Annotations.ReadOnlyHint, forget.Annotations.DestructiveHint = false, new(true)

	return []*mcp.Tool{
		write,
		tool(Read, "Read one memory or passage in full, with who wrote it and what it replaced.",
			arguments{"id": text("An id from another result.", maxLabel)}, "id"),
		tool(Search, "Search your memories, your team's, and your organization's published knowledge, by keywords.",
			arguments{
				"query":       text("Plain words; there are no operators.", MaxQuery),
				"k":           number("The most results; 8 unless given.", MaxResults),
				"tokenBudget": budget(),
				"validOnly":   flag("With false, superseded memories are found too."),
				"live":        choice("Has no effect: there are no live sources.", "off", "auto"),
			}, "query"),
		tool(Assemble, "Gather context for a task: standing preferences, then what matches the hint or else is newest.",
			arguments{"taskHint": text("What the task is about.", MaxQuery)}),
		tool(Count, "List the namespaces that you can see, and how much each holds.", arguments{}),
		tool(Directives, "Read the rules for using memory, and your organization's instructions.",
			arguments{"tokenBudget": budget()}),
		forget,
	}
}

// HandoffTool defines the one tool that the device answers.
func HandoffTool() *mcp.Tool {
	const maxName = 64
	return tool(Handoff, "Pick up where the person left off in another coding agent: their last task in this project, "+
		"the files that it touched, and the state of git. It carries no permission or approval.",
		arguments{"from": text("The coding agent to take over from, such as codex; any other unless given.", maxName)})
}

func tool(name, description string, takes arguments, required ...string) *mcp.Tool {
	return &mcp.Tool{
		Name: name, Description: description,
		InputSchema: &jsonschema.Schema{Type: "object", Properties: takes, Required: required},
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}

func text(description string, most int) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description, MaxLength: &most}
}

func number(description string, most float64) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Description: description, Minimum: new(1.0), Maximum: &most}
}

func flag(description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "boolean", Description: description}
}

func choice(description string, values ...any) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description, Enum: values}
}
