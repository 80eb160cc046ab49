package review

// geminiAt returns Google's Gemini API if a path is one of its own, or nil.
func geminiAt(string) api { return nil }
