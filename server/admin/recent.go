package admin

// AuditQuery selects entries of the audit log. An empty field selects all.
type AuditQuery struct {
	Actor   string `json:"actor,omitempty"`  // a part of it
	Action  string `json:"action,omitempty"` // likewise
	Subject string `json:"subject,omitempty"`
}

// HistoryQuery selects the revisions before one, or else all.
type HistoryQuery struct {
	Before int64 `json:"before,omitempty"`
}
