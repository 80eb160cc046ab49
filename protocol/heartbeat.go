package protocol

import "time"

// MaxWait is the longest that the server holds a heartbeat.
const MaxWait = 60 * time.Second

// Heartbeat reports a device's health. It is a long poll: the server answers
// when its Orders differ from the ones that Tag names, or after Wait.
type Heartbeat struct {
	Tag      string    `json:"tag,omitempty"` // of the last Orders received
	Wait     int       `json:"wait"`          // in seconds
	Device   Device    `json:"device"`
	Policy   int64     `json:"policy"` // the revision in force
	Findings []Finding `json:"findings,omitempty"`
	Accounts []Account `json:"accounts,omitempty"`
}

// Account is the state of one OS account on a device.
type Account struct {
	Name    string      `json:"name"`
	Key     Key         `json:"key,omitempty"`    // empty before sign-in
	Consent Consent     `json:"consent,omitzero"` // in force now; it may be narrower than approved
	Paused  bool        `json:"paused,omitempty"`
	Queued  int         `json:"queued,omitempty"`
	Hosts   []Inventory `json:"hosts,omitempty"`
	// SignedOut means that Key is the last one that the account had. It is named
	// so that the account goes on hearing of its person's limits.
	SignedOut bool `json:"signed_out,omitempty"`
	// GrantUses counts the uses so far of each grant, by id.
	GrantUses map[string]int `json:"grant_uses,omitempty"`
	// Deliveries has a receipt for each host that takes published content.
	Deliveries []Delivery `json:"deliveries,omitempty"`
}

// Inventory is one host found in an account.
type Inventory struct {
	Host     string       `json:"host"`
	Version  string       `json:"version,omitempty"`
	Review   ReviewStatus `json:"review"`
	Hooks    string       `json:"hooks"` // configured, missing, blocked or unknown
	Running  bool         `json:"running,omitempty"`
	LastHook time.Time    `json:"last_hook,omitzero"`
}

// Orders is the server's answer to a heartbeat.
type Orders struct {
	Tag        string       `json:"tag"`
	Policy     int64        `json:"policy"` // the revision that the device should have
	PolicyKeys []Succession `json:"policy_keys,omitempty"`
	Disclosure Disclosure   `json:"disclosure"`
	Keys       []KeyStatus  `json:"keys,omitempty"` // for the account keys that the heartbeat named
}

// KeyStatus says whom an account key stands for now.
type KeyStatus struct {
	Key     Key    `json:"key"`
	Revoked bool   `json:"revoked,omitempty"`
	Person  Person `json:"person,omitzero"`
	// Erased means that the person was erased. The key is revoked, and their queue is to be deleted.
	Erased bool `json:"erased,omitempty"`
	// Limits are the person's, and are given for a revoked key too.
	Limits []Limit `json:"limits,omitempty"`
	// Grants are those that are approved, and not yet revoked, expired or known to be spent.
	Grants []Grant `json:"grants,omitempty"`
	// Setup is the request for the account's setup that is yet to be answered, if any.
	Setup *SetupRequest `json:"setup,omitempty"`
	// Content is the version of the Catalog of the key's team. It is empty if nothing is published.
	Content string `json:"content,omitempty"`
}

// Status is the result of one health check.
type Status string

// The statuses. Unknown means that the check could not be made.
const (
	OK      Status = "ok"
	Unknown Status = "unknown"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is the result of one health check. A heartbeat leaves out those that
// are OK, and every Message, which may name a path.
type Finding struct {
	Code    string `json:"code"`
	Status  Status `json:"status"`
	Account string `json:"account,omitempty"`
	Host    string `json:"host,omitempty"`
	Message string `json:"message,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
}
