// Package conformance is the suite that every adapter in hosts/all must pass.
//
// It needs no wiring. It runs over the recordings beside each adapter, in
// testdata/<version>/hooks*.jsonl, which hold one payload on each line, and every
// reviewed version must have some. collectors/transcript does the same for
// transcripts.
package conformance
