package hosts

// Sharer is a Host whose setup a person can share. collectors/setup reads what it names, and nothing else.
type Sharer interface {
	Host
	// Shareable says what may be read in a project's folder, and in a profile's.
	Shareable() (project, profile Shareable)
}

// Shareable names files by their path from one folder, with forward slashes.
type Shareable struct {
	Instructions []string
	Skills       []string // folders that hold a folder for each skill
	Settings     string   // a JSON or TOML file, which is never shared as it is
	// Values are the settings that may be shared, if they hold a flag, a number or a short name. A dot leads
	// into a table. Of the tables in Names, only the names of the members may be.
	Values, Names []string
}
