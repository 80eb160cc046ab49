package identity

// User is an OS account.
type User struct {
	ID   string `json:"id"` // a uid, or a SID on Windows
	Name string `json:"name"`
	Home string `json:"home"`
}

// Peer is who the OS says is at the other end of a connection.
type Peer struct {
	ID    string
	Admin bool // root, or an elevated administrator
}
