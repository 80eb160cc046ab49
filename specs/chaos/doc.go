// Package chaos runs the built programs for a long time on a managed device with real accounts, in
// specs/sandbox. Conversations are scripted: they run the real hook and write real transcripts, and each
// keeps a list of what it did, which the archive must match.
//
// One spec kills the programs meanwhile (kills_test.go), and one leaves them in peace and measures what
// they hold (soak_test.go). Both are short in "make test-native"; "make chaos" and "make soak" are the long
// forms. docs/resilience.md says what each requires, and what was found.
package chaos
