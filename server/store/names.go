package store

import (
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// Fold returns the one spelling of an email address or a team's path.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func parseEmail(email string) (string, error) {
	email = Fold(email)
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || !event.IsLabel(email) {
		return "", admin.Refuse(protocol.InvalidRequest, "%.80q is not an email address; write it as ada@example.com", email)
	}
	return email, nil
}

func parseTeam(path string) (string, error) {
	path = protocol.FoldTeam(path)
	wordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	stray := func(r rune) bool { return !wordy(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.", r) }
	bad := func(part string) bool { return !strings.ContainsFunc(part, wordy) || strings.ContainsFunc(part, stray) }
	if !event.IsLabel(path) || slices.ContainsFunc(strings.Split(path, "/"), bad) {
		return "", admin.Refuse(protocol.InvalidRequest,
			"%.80q is not a team; write a path such as acme/eng, with letters, digits and - _ . in each part", path)
	}
	return path, nil
}

func checkFacts(d protocol.Device) error {
	for _, fact := range []string{d.Hostname, d.OS, d.Platform, d.Arch, d.Agent} {
		if !event.IsLabel(fact) {
			return admin.Refuse(protocol.InvalidRequest,
				"the device's name or description is over %d bytes or is not printable; rename it", event.MaxLabel)
		}
	}
	return nil
}
