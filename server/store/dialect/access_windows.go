package dialect

// closedToUs is false on Windows, where a file takes its rights from its folder, whoever makes it.
func closedToUs(string) bool { return false }
