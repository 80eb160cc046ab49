// Package admin holds the types of the admin API, which halofyctl calls and the
// server answers. It is to administrators what package protocol is to devices.
//
// Every route is under Prefix and takes a bearer token. A refusal is a
// protocol.Problem. A list comes as a Page. docs/access.md is the reference.
package admin

import "time"

// Prefix starts the path of every route.
const Prefix = "/admin/v1"

// MaxPage is the most items in one Page, and the number sent if none is asked for.
const MaxPage = 1000

// Page is a part of a list. Passing Next as the parameter "after" gets the next.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"` // empty on the last page
}

// Entry is one line of the audit log.
type Entry struct {
	Time    time.Time `json:"time"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject,omitempty"`
	Detail  string    `json:"detail,omitempty"`
}
