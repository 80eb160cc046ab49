// Package control is the calls between the service and an account's commands
// and companion. This file lists them all.
//
// No call names an account. The service takes that from the connection, so an
// account can only ever speak for itself.
package control

import (
	"halofy-agent/agent/adapters"
	"halofy-agent/agent/capture"
	"halofy-agent/agent/config"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/collectors/setup"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
)

// Calls to the service.
const (
	// Report returns the facts about the device and this account, or every
	// account for an administrator. With true it tries the server first.
	Report Method[bool, health.Facts] = "report"
	// Disclose returns what a server's consent screen says.
	Disclose Method[SignIn, Disclosure] = "disclose"
	// Redeem signs in with a claim.
	Redeem Method[SignIn, protocol.Binding] = "redeem"
	// Authorize starts a sign-in through the browser, and Await waits for its end.
	Authorize Method[SignIn, protocol.Authorization] = "authorize"
	Await     Method[None, protocol.Binding]         = "await"
	// Choose narrows, pauses or resumes consent. It can never widen it.
	Choose Method[Change, consent.Choice] = "choose"
	// Logout signs out, and returns how many events are yet to be sent.
	Logout Method[None, int] = "logout"
	// Sync fetches policy, reads transcripts and empties the queue.
	Sync Method[None, None] = "sync"
	// Surveyed tells which hosts the account has.
	Surveyed Method[[]adapters.Installation, None] = "surveyed"
	// HandOver delivers one file of the spool.
	HandOver Method[[]byte, None] = "hand-over"
	// Settings returns the service's settings, without their secrets.
	Settings Method[None, config.Settings] = "settings"
	// Explain returns a decision by the start of its id, or with "" the latest objection.
	Explain Method[string, Explanation] = "explain"
	// RequestGrant asks the server for an exception to each rule behind a decision.
	RequestGrant Method[Plea, []Ticket] = "request-grant"
	// Usage returns the person's usage and limits from the server.
	Usage Method[protocol.UsageQuery, protocol.UsageReport] = "usage"
	// Unprobed returns the installations whose subscription is due to be probed, and
	// Probed tells what was found.
	Unprobed Method[None, []adapters.Installation] = "unprobed"
	Probed   Method[[]protocol.Subscription, None] = "probed"
	// Invitation says whether to invite the person to sign in now, and Invited
	// that it was done; with true, that they answered "later".
	Invitation Method[None, Invite] = "invitation"
	Invited    Method[bool, None]   = "invited"
	// Exclude changes the excluded folders, and returns them.
	Exclude Method[Excluding, []Exclusion] = "exclude"
	// ShareSetup changes what setup is shared, and returns how that stands.
	ShareSetup Method[SetupChange, SetupState] = "share-setup"
	// Activity says what was collected about the person, without any content.
	Activity Method[None, Overview] = "activity"
	// Takeout asks the person to approve an export, and Export returns a page of one.
	Takeout Method[None, protocol.Takeout]                = "takeout"
	Export  Method[protocol.ExportQuery, protocol.Export] = "export"
	// Tool passes a call of a memory tool on to the server, and Whence tells which session makes a call.
	Tool   Method[ToolCall, memory.Answer] = "tool"
	Whence Method[ToolCall, gate.Origin]   = "whence"
	// Handoff returns the person's last session in a project.
	Handoff Method[Succession, protocol.Handoff] = "handoff"
	// Retire signs every account out, and then revokes the device. It takes an
	// administrator. With true it goes on even if events could not be sent.
	Retire Method[bool, None] = "retire"
	// Stop ends the service. The machine-wide one takes it only from an administrator.
	Stop Method[None, None] = "stop"
)

// Calls to a companion.
const (
	// Read returns what is new in a transcript.
	Read Method[capture.Reading, Batch] = "read"
	// Links returns the real path of each path that leads through a link.
	Links Method[[]string, map[string]string] = "links"
	// CollectSetup reads the setup that the person shares.
	CollectSetup Method[setup.Order, protocol.SetupReport] = "collect-setup"
	// Identify describes the run of a host that a process belongs to.
	Identify Method[Process, hosts.Run] = "identify"
	// Interrupt asks a running host to end a turn, and returns whether it could.
	Interrupt Method[Interruption, bool] = "interrupt"
)
