package event

import "time"

// Reason says why something is missing from the archive.
type Reason string

// The reasons for a gap.
const (
	Binary         Reason = "binary"          // the body is not text
	Oversized      Reason = "oversized"       // the body is over the size limit
	CredentialFile Reason = "credential_file" // a tool read or wrote a credential file
	Excluded       Reason = "excluded"        // it spans a time without consent, or touches an excluded folder
	Unreadable     Reason = "unreadable"      // a payload or transcript could not be understood
	NoTranscript   Reason = "no_transcript"   // the host kept no transcript to read it from
	Unreported     Reason = "unreported"      // the host does not tell it
	Expired        Reason = "expired"         // it waited in the queue for too long
	Overflow       Reason = "overflow"        // the queue was over its size cap
	Unstored       Reason = "unstored"        // the queue could not be written
	Corrupt        Reason = "corrupt"         // the queue could not be read back
	Withdrawn      Reason = "withdrawn"       // consent was withdrawn before it was sent
	Refused        Reason = "refused"         // the server will never accept it
)

// Missing describes what a gap stands for, without any of its content.
type Missing struct {
	Reason Reason    `json:"reason"`
	Of     Type      `json:"of,omitempty"`    // the type of what is missing, if it has just one
	Event  string    `json:"event,omitempty"` // the id of the event concerned, if there is just one
	Count  int       `json:"count,omitempty"` // how many events are missing, if known
	Until  time.Time `json:"until,omitzero"`  // the time of the last, if there are several
	Bytes  int64     `json:"bytes,omitempty"`
	Digest string    `json:"digest,omitempty"` // SHA-256 of a binary or oversized body
}

// Gap returns the content-free event that stands for e, or for a part of it.
func (e *Event) Gap(reason Reason) Event {
	return Event{
		ID:          ID("", e.Host, Gap, e.ID+"/"+string(reason)),
		Type:        Gap,
		Time:        e.Time,
		Host:        e.Host,
		HostVersion: e.HostVersion,
		Session:     e.Session,
		Turn:        e.Turn,
		Agent:       e.Agent,
		Missing:     &Missing{Reason: reason, Of: e.Type, Event: e.ID, Count: 1},
	}
}
