package protocol

import "crypto/ed25519"

// Device describes a computer.
type Device struct {
	Hostname string `json:"hostname"`
	OS       string `json:"os"`
	Platform string `json:"platform,omitempty"` // such as "debian 12.11"
	Arch     string `json:"arch"`
	Agent    string `json:"agent"`   // the version of halofy-agent
	Managed  bool   `json:"managed"` // the service runs machine-wide
}

// Enroll asks to enroll the device key that signs it. Repeating it is harmless.
type Enroll struct {
	Token  string `json:"token"`
	Device Device `json:"device"`
}

// Enrollment tells a device who it is and whose policy to trust.
type Enrollment struct {
	Device    string `json:"device"`
	PolicyKey Key    `json:"policy_key"`
}

// SignIn asks to bind the account key that signs it to a person. A device that
// has not enrolled is enrolled by the first sign-in that succeeds.
type SignIn struct {
	DeviceKey Key `json:"device_key"`
	// Voucher is the device key's signature over the account key; see Vouch.
	Voucher []byte `json:"voucher"`
	Device  Device `json:"device"`
	Account string `json:"account"`        // the OS account's name
	Team    string `json:"team,omitempty"` // which of the person's teams to work in
	// Consent is final with a claim. In Connect it is a proposal that the
	// person can narrow on the approval page.
	Consent Consent `json:"consent"`
}

// Vouch signs an account key with the key of the device that holds it.
func Vouch(device ed25519.PrivateKey, account Key) []byte {
	return ed25519.Sign(device, voucherText(account))
}

// Vouched reports whether the device named in s holds the account key.
func (s *SignIn) Vouched(account Key) bool {
	public, err := s.DeviceKey.Public()
	return err == nil && ed25519.Verify(public, voucherText(account), s.Voucher)
}

func voucherText(account Key) []byte { return []byte("halofy voucher v1\n" + account) }

// Redeem signs in with a one-use claim. The same key may repeat it.
type Redeem struct {
	Claim  string `json:"claim"`
	SignIn SignIn `json:"sign_in"`
}

// Connect's requests are forms, as RFC 8628 has them. The authorization request
// holds client_id and, as JSON, a SignIn; the token request holds client_id,
// grant_type and device_code.
const (
	ClientID    = "halofy-agent"
	SignInField = "sign_in"
	DeviceGrant = "urn:ietf:params:oauth:grant-type:device_code"
)

// Authorization is RFC 8628's device authorization response.
type Authorization struct {
	DeviceCode      string `json:"device_code"`
	UserCode        string `json:"user_code"`
	VerificationURI string `json:"verification_uri"`
	CompleteURI     string `json:"verification_uri_complete"`
	ExpiresIn       int    `json:"expires_in"`
	Interval        int    `json:"interval"`
}

// Person is someone who signs in.
type Person struct {
	ID    string `json:"id"`
	Email string `json:"email"`
	Team  string `json:"team"`
	Role  string `json:"role"`
}

// Binding is the result of a sign-in. It holds no token: the account key is
// the credential.
type Binding struct {
	Enrollment Enrollment `json:"enrollment"`
	Person     Person     `json:"person"`
	Consent    Consent    `json:"consent"`
}
