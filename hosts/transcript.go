package hosts

// Transcriber is a Host that keeps transcripts.
type Transcriber interface {
	Host
}
