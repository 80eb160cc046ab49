package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/link"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

// attempt is a sign-in with one key at one server.
type attempt struct {
	link.Approach
	seed    identity.Secret
	request protocol.SignIn

	// For a sign-in through the browser:
	cancel  context.CancelFunc
	done    chan struct{}
	binding protocol.Binding
	err     error
}

// Disclose fetches the consent screen of the server that in names.
func (a *Account) Disclose(ctx context.Context, in control.SignIn) (control.Disclosure, error) {
	approach, err := a.link.Approach(in.Server)
	if err != nil {
		return control.Disclosure{}, err
	}
	info, err := approach.Info(ctx)
	return control.Disclosure{Disclosure: info.Disclosure, Server: approach.Server}, err
}

// Redeem signs in with a claim.
func (a *Account) Redeem(ctx context.Context, in control.SignIn) (protocol.Binding, error) {
	try, err := a.begin(in)
	if err != nil {
		return protocol.Binding{}, err
	}
	binding, err := try.Redeem(ctx, try.seed.Signer(), protocol.Redeem{Claim: in.Claim, SignIn: try.request})
	if err != nil {
		return binding, err
	}
	return a.bind(ctx, try, binding)
}

// Authorize starts a sign-in through the browser. The service sees it through,
// so an approval counts even if the command that asked for it has gone.
func (a *Account) Authorize(ctx context.Context, in control.SignIn) (protocol.Authorization, error) {
	try, err := a.begin(in)
	if err != nil {
		return protocol.Authorization{}, err
	}
	authorization, err := try.Authorize(ctx, try.seed.Signer(), try.request)
	if err != nil {
		return authorization, err
	}
	ctx, try.cancel = context.WithCancel(ctx)
	try.done = make(chan struct{})
	a.mu.Lock()
	a.attempt = try
	a.mu.Unlock()
	go func(authorization protocol.Authorization) {
		defer close(try.done)
		defer try.cancel()
		if try.binding, try.err = try.Await(ctx, try.seed.Signer(), authorization); try.err == nil {
			try.binding, try.err = a.bind(ctx, try, try.binding)
		} else if ctx.Err() != nil {
			try.err = errors.New("this sign-in was replaced by a newer one")
		}
	}(authorization)
	authorization.DeviceCode = ""
	return authorization, nil
}

// Await waits for the end of the sign-in that Authorize started.
func (a *Account) Await(context.Context, control.None) (protocol.Binding, error) {
	a.mu.Lock()
	try := a.attempt
	a.mu.Unlock()
	if try == nil {
		return protocol.Binding{}, errors.New("no sign-in is under way; run `halofy-agent login` again")
	}
	<-try.done
	return try.binding, try.err
}

// begin prepares an attempt. Its key is stored before it is used, and kept until
// it succeeds, so that an attempt whose answer was lost can be repeated.
func (a *Account) begin(in control.SignIn) (*attempt, error) {
	approach, err := a.link.Approach(in.Server)
	if err != nil {
		return nil, err
	}
	device := a.link.Health()
	if device.Retired {
		return nil, link.ErrRetired
	}
	try := &attempt{Approach: approach, request: protocol.SignIn{Team: in.Team, Consent: in.Consent}}

	a.mu.Lock()
	defer a.mu.Unlock()
	tied := a.record.member(func(m *member) bool { return m.Seed != nil }) != nil
	if approach.Elsewhere && tied && device.Device != "" { // a device that has lost its keys is tied to none
		return nil, errors.New("this account is tied to another server; run `halofy-agent logout` while it is reachable")
	}
	if a.attempt != nil {
		a.attempt.cancel()
	}
	if a.record.Pending == nil {
		a.record.Pending = identity.NewSecret()
	}
	try.seed, try.request.Account = a.record.Pending, a.record.User.Name
	a.link.Vouch(&try.request, try.seed.Key())
	return try, a.save()
}

// bind makes an attempt's key the account's own. This is the only place where
// consent can widen, and what it widens to comes from the server.
func (a *Account) bind(ctx context.Context, try *attempt, binding protocol.Binding) (protocol.Binding, error) {
	// The answer may be to an earlier attempt with this key, which asked for more.
	binding.Consent = consent.Within(binding.Consent, try.request.Consent)
	if binding.Person.ID == "" {
		return binding, errors.New("the server's answer names no person")
	}
	if err := a.link.Adopt(ctx, try.Server, binding.Enrollment); err != nil {
		return binding, fmt.Errorf("storing the enrollment: %w", err)
	}
	defer a.toSend.raise()
	defer a.withdraw() //nolint:errcheck // it may be narrower; the queue tries again before it hands anything out
	return binding, a.update(func(r *record) error {
		m := r.member(func(m *member) bool { return m.Person.ID == binding.Person.ID })
		if m == nil {
			m = &member{Queue: "queue-" + rand.Text()[:8], QueueKey: identity.NewSecret()}
			r.Members = append(r.Members, m)
		}
		choice := consent.Choice{Consent: binding.Consent}
		if previous := r.signedIn(); previous == m {
			choice.Paused, choice.Until = m.Consent.Now().Paused, m.Consent.Now().Until
		} else {
			a.meter.Restore(a.meter.Position()) // the limits stay until the server names this person's
			if previous != nil {
				previous.signOut()
			}
		}
		if m.Seed != nil && m.Seed.Key() != try.seed.Key() {
			r.Retired = append(r.Retired, m.Seed)
		}
		m.Person, m.SignedIn, m.Seed, m.Consent = binding.Person, true, try.seed, m.Consent.With(choice, time.Now())
		m.Device, m.Grants, m.Plans = binding.Enrollment.Device, nil, enrolledProfiles(r.Installations)
		for host, plan := range m.Plans {
			m.accept(host, plan.Profile)
		}
		if len(m.Setup.Scopes) > 0 { // the server knows them by the old key
			m.Setup.Changes, m.Setup.Last = m.Setup.Changes+1, nil
			m.alignSetup()
		}
		r.Pending, r.Revoked, r.LastKey, r.Device = nil, false, try.seed.Key(), m.Device
		return nil
	})
}

// signer returns what a request in the signed-in person's name takes.
func (a *Account) signer() (*uplink.Client, identity.Secret, error) {
	seed := a.standing.Load().seed
	if seed == nil {
		return nil, nil, errSignedOut
	}
	client, _, err := a.link.Enrolled()
	return client, seed, err
}
