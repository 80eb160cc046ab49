// Package conformance is the suite that every adapter in hosts/all must pass: what
// it declares, how it reads and answers hooks, and what installing it does to a
// person's files. It also keeps docs/hosts.md in step with the adapters.
//
// It needs no wiring. It runs over the recordings beside each adapter, in
// testdata/<version>/hooks*.jsonl, which hold one payload on each line, and every
// reviewed version must have some. borrowed*.jsonl has what a host sends to another's
// hooks, if that differs. collectors/transcript does the same for transcripts.
package conformance
