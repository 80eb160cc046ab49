package hosts

import (
	"io/fs"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
)

// Transcriber is a Host that keeps transcripts as JSON Lines. It says where they
// are and what a line means; collectors/transcript does the opening and reading.
type Transcriber interface {
	Host
	// TranscriptFolders names the folders of a profile that may hold a session's
	// files, the usual one first, in a slice that the caller may change.
	TranscriptFolders() []string
	// Locate returns the files of a session in one of those folders, oldest first,
	// and an error if it could not look everywhere. It runs at every poll, so it
	// must be cheap once Search.Known is filled.
	Locate(folder fs.FS, search Search) ([]Transcript, error)
	// Owner says whose file a path in one of those folders is, if it is a transcript.
	Owner(path string) (Owner, bool)
	// NewParser returns a parser for the start of one file.
	NewParser(session, agent string) Parser
}

// Search asks for a session's files. Its ids are safe to use in a file's name.
type Search struct {
	Session string
	Agents  []string     // subagents that hooks have named
	Known   []Transcript // what Locate found before, which may be gone by now
}

// Transcript is one file of a session.
type Transcript struct {
	Path  string `json:"path"`            // within its folder, with forward slashes
	Agent string `json:"agent,omitempty"` // the subagent whose file it is
}

// Owner is the session that a file belongs to.
type Owner struct {
	Group   string // shared by the files whose usage depends on each other; a folder, if several
	Session string
	Agent   string
	Packed  bool // the file is compressed, and cannot be read
}

// Parser reads the lines of one file, in order. It is a pointer to a struct whose
// JSON form is stored between reads, so that form must be small, free of content,
// and readable by every later release.
type Parser interface {
	// Wants is a quick look at a long line. False spares it from being parsed.
	Wants(line []byte) bool
	// Parse returns the records in a well-formed line, each with its Native and
	// Time; the reader fills in Session, and Agent in a subagent's own file. A line
	// of an unknown type has none. If a line of a known type cannot be understood,
	// ok is false.
	Parse(line gjson.Result) (records []Record, ok bool)
	// Narrow tells a new parser that only usage and its gaps are wanted, and that it
	// will read the whole file without being stored. Each line's memory is then used
	// again for the next, so the parser may keep only copies, such as Label makes.
	Narrow()
}

// minResponseID is the length below which an id is taken for a counter, such as
// msg_001. The ids of the large providers are 24 characters or more.
const minResponseID = 16

// ResponseID returns the Native of a response's usage. That is the provider's id,
// by which anyone else who saw the response knows it too. An id too short to be
// unique is qualified with scope, which must survive a fork of the session.
func ResponseID(id, scope string) string {
	if len(id) < minResponseID {
		return scope + "/" + id
	}
	return id
}

// Highest returns the higher of each count. A host may report a response several
// times while it streams.
func Highest(a, b event.Tokens) event.Tokens {
	return event.Tokens{
		Provider:     b.Provider,
		Input:        max(a.Input, b.Input),
		CacheRead:    max(a.CacheRead, b.CacheRead),
		CacheWrite:   max(a.CacheWrite, b.CacheWrite),
		CacheWrite1h: max(a.CacheWrite1h, b.CacheWrite1h),
		Output:       max(a.Output, b.Output),
		Reasoning:    max(a.Reasoning, b.Reasoning),
	}
}

// Unreadable returns the gap that stands for an event of type of, which the host
// did not record in full. It takes its time and place from at.
func Unreadable(at event.Event, of event.Type, native string) Record {
	at.Type, at.Missing = event.Gap, &event.Missing{Reason: event.Unreadable, Of: of}
	return Record{Event: at, Native: string(of) + "/" + native}
}
