package hosts

// Program describes the layouts in which a host gets installed.
type Program struct {
	Command string // the name on PATH
}
