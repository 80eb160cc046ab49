package claudecode

import "strings"

// Prompted reports whether a prompt is the notice that a command or subagent in the background has ended.
func (Host) Prompted(text string) bool { return strings.HasPrefix(text, "<task-notification>") }
