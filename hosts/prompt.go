package hosts

// Prompter is a Host that sends the model prompts of its own, which its hooks report as they do the person's.
type Prompter interface {
	// Prompted reports whether a prompt's text is the host's own.
	Prompted(text string) bool
}
