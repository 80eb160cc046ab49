package screen

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"halofy-agent/agent/gateway/wire"
	"halofy-agent/hosts"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// mark is a finding in a piece, with the JSON text that takes its place if it is redacted.
type mark struct {
	detect.Finding
	place   event.Place
	standIn string
}

// marks returns a piece's findings, in order.
func (s *Screen) marks(p piece, api wire.API, rules Rules) ([]mark, error) {
	id := s.memory.digest(p.member+strconv.Itoa(int(api)), p.text)
	id.patterns = rules.Patterns
	if marks, known := s.memory.get(id); known {
		return marks, nil
	}
	if !hosts.WellFormed(p.text) {
		return nil, errMalformed
	}
	marks := s.search(p, api, rules.Detector)
	if slices.ContainsFunc(marks, func(m mark) bool { return m.Kind == detect.Unsearched }) {
		return nil, errors.New("a part of it has too much that looks like secrets to be searched")
	}
	s.memory.put(id, marks)
	return marks, nil
}

func (s *Screen) search(p piece, api wire.API, detector *detect.Detector) (marks []mark) {
	parts := wire.PartsOf(p.member, p.text)
	skipped := parts.Sealed
	for _, a := range parts.Attachments {
		skipped = append(skipped, a.Span)
		for _, f := range findIn(a, detector) {
			f.Start, f.End = a.Start, a.End
			note := s.placeholder(f.Kind, a.Data) + " (Halofy's privacy policy left out a file here.)"
			marks = append(marks, mark{f, parts.Place(f.Start), a.Note(api, note)})
		}
	}
	for _, f := range detector.FindJSON(blank(p.text, skipped)) {
		standIn := s.placeholder(f.Kind, p.text[f.Start:f.End])
		if f.Bare {
			standIn = `"` + standIn + `"`
		}
		marks = append(marks, mark{f, parts.Place(f.Start), standIn})
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.Start - b.Start })
	return marks
}

// findIn searches an attachment that is text, and makes a finding of any other.
func findIn(a wire.Attachment, detector *detect.Detector) []detect.Finding {
	if strings.HasPrefix(a.MediaType, "text/") || a.MediaType == "application/json" {
		text, err := base64.StdEncoding.DecodeString(a.Data)
		if err == nil && len(text) > 0 && utf8.Valid(text) && !slices.Contains(text, 0) {
			return detector.Find(string(text))
		}
	}
	return []detect.Finding{{Kind: detect.Attachment, Class: detect.Opaque}}
}

// blank returns JSON text in which some values have become a zero, and all else is where it was.
func blank(text string, values []wire.Span) []byte {
	out := []byte(text)
	for _, value := range values {
		for i := value.Start; i < value.End; i++ {
			out[i] = ' '
		}
		out[value.Start] = '0'
	}
	return out
}

// placeholder has the form that detect.HoldsPlaceholder knows.
func (s *Screen) placeholder(kind, value string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(value))
	return fmt.Sprintf("[REDACTED:%s:%x]", kind, mac.Sum(nil)[:6])
}
