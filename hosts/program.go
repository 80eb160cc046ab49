package hosts

// Program describes the layouts in which a host gets installed. What all hosts
// share, such as the folders of package and version managers, is known to
// collectors/programs.
type Program struct {
	Command string // the name on PATH; empty if only Layouts lead to it
	Package string // its npm package, if it has one
	// Editor means that the program is an editor, which is often open with no coding agent at work.
	Editor bool
	// NeverRun means that even --version could open a window or start an update. An editor is never run either.
	NeverRun bool
	// Layouts are the installations other than from npm, most usual first.
	Layouts []Layout
}

// Layout is one way in which a host's executable lies on disk.
type Layout struct {
	Name string // such as "native" or "homebrew"
	// Below is where to look for Path.
	Below Place
	// Path is how the executable's path ends, with forward slashes and no ".exe".
	// A * stands for any text within one name, and {version} for the version.
	Path string
	// Manifest tells the version, and is relative to the executable's folder: a JSON
	// file with a "version", an application's Info.plist, or else plain text.
	Manifest string
}

// Place is a kind of folder, whose real paths depend on the account and the OS.
type Place string

// The places.
const (
	InHome       Place = "home"
	InProfile    Place = "profile"
	InHomebrew   Place = "homebrew"
	InExtensions Place = "extensions" // of VS Code and the editors derived from it
	// InApplications is where applications are installed, for the account or for all:
	// Applications on macOS, Program Files and AppData on Windows, /usr/share and /opt on Linux.
	InApplications Place = "applications"
)
