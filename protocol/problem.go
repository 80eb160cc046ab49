package protocol

// Problem is the body of every refusal. Its shape is OAuth's (RFC 6749,
// section 5.2), so that Connect needs no second one.
type Problem struct {
	Code        string `json:"error"`
	Description string `json:"error_description,omitempty"` // what happened, then what to do
}

func (p *Problem) Error() string {
	if p.Description == "" {
		return p.Code
	}
	return p.Description
}

// The codes of a Problem that a device acts on.
const (
	BadSignature   = "bad_signature"
	StaleSignature = "stale_signature" // the response's Date header has the server's time
	Replayed       = "replayed"
	UnknownKey     = "unknown_key"
	RevokedKey     = "revoked_key"
	InvalidRequest = "invalid_request"
	InvalidGrant   = "invalid_grant" // the token, claim or code is unknown, spent or expired
	TooLarge       = "too_large"

	// RFC 8628, section 3.5.
	AuthorizationPending = "authorization_pending"
	SlowDown             = "slow_down"
	AccessDenied         = "access_denied"
	ExpiredToken         = "expired_token"
)
