package service

import (
	"context"
	"errors"

	"halofy-agent/agent/account"
	"halofy-agent/agent/config"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/link"
	"halofy-agent/protocol"
)

func (s *Service) routes() control.Handlers[caller] {
	h := control.Handlers[caller]{}
	control.Handle(h, control.Report, s.report)
	control.Handle(h, control.Sync, s.sync)
	control.Handle(h, control.Stop, s.stopOnRequest)
	control.Handle(h, control.Retire, s.retire)
	control.Handle(h, control.Settings, func(context.Context, caller, control.None) (config.Settings, error) {
		s.link.Tend()
		return s.link.Settings(), nil
	})
	route(h, control.Disclose, (*account.Account).Disclose)
	route(h, control.Redeem, (*account.Account).Redeem)
	route(h, control.Authorize, (*account.Account).Authorize)
	route(h, control.Await, (*account.Account).Await)
	route(h, control.Choose, (*account.Account).Choose)
	route(h, control.Exclude, (*account.Account).Exclude)
	route(h, control.ShareSetup, (*account.Account).ShareSetup)
	route(h, control.Activity, (*account.Account).Overview)
	route(h, control.Takeout, (*account.Account).Takeout)
	route(h, control.Export, (*account.Account).Export)
	route(h, control.Logout, (*account.Account).Logout)
	route(h, control.Surveyed, (*account.Account).Surveyed)
	route(h, control.HandOver, (*account.Account).HandOver)
	route(h, control.Explain, (*account.Account).Explain)
	route(h, control.RequestGrant, (*account.Account).RequestGrant)
	route(h, control.Tool, (*account.Account).Tool)
	route(h, control.Whence, (*account.Account).Whence)
	route(h, control.Handoff, (*account.Account).Handoff)
	route(h, control.Usage, (*account.Account).Usage)
	route(h, control.Unprobed, (*account.Account).Unprobed)
	route(h, control.Probed, (*account.Account).Probed)
	route(h, control.Consign, (*account.Account).Consign)
	route(h, control.SkillFiles, (*account.Account).SkillFiles)
	route(h, control.Delivered, (*account.Account).Delivered)
	route(h, control.Invitation, (*account.Account).Invitation)
	route(h, control.Invited, (*account.Account).Invited)
	return h
}

// route has the caller's own account answer a method.
func route[In, Out any](
	h control.Handlers[caller], m control.Method[In, Out], answer func(*account.Account, context.Context, In) (Out, error),
) {
	control.Handle(h, m, func(ctx context.Context, from caller, in In) (Out, error) {
		return answer(from.Account, ctx, in)
	})
}

// report puts the caller's account first.
func (s *Service) report(ctx context.Context, from caller, probe bool) (health.Facts, error) {
	if probe {
		s.link.Tend()
		s.link.Probe(ctx, s.crew())
	}
	accounts := []*account.Account{from.Account}
	for _, other := range s.accounts.All() {
		if from.admin && other != from.Account {
			accounts = append(accounts, other)
		}
	}
	for _, a := range accounts {
		if probe { // so that a remedy shows at once
			a.Upkeep()
		}
	}
	return s.facts(accounts), nil
}

func (s *Service) facts(accounts []*account.Account) health.Facts {
	facts := health.Facts{
		Managed: s.place.Managed(), State: s.place.State(), Agent: protocol.Version, Link: s.link.Health(),
		HookError: health.Text(health.CheckHookAt(s.place)),
	}
	if machine := s.machine.Load(); machine != nil {
		facts.Machine = *machine
	}
	for _, a := range accounts {
		known := a.Facts()
		known.ID = a.User().ID
		facts.Accounts = append(facts.Accounts, known)
	}
	return facts
}

func (s *Service) crew() link.Crew {
	return link.Crew{
		Facts: func() health.Facts { return s.facts(s.accounts.All()) },
		Disclosed: func(d protocol.Disclosure) {
			for _, a := range s.accounts.All() {
				a.Disclosed(d)
			}
		},
		Obey: func(keys []protocol.KeyStatus) {
			for _, a := range s.accounts.All() {
				a.Obey(keys)
			}
		},
	}
}

// sync does all its steps even if one fails: transcripts can be read with the server away.
func (s *Service) sync(ctx context.Context, from caller, _ control.None) (control.None, error) {
	s.link.Tend()
	s.tendMachine(ctx)
	from.Upkeep()
	if err := s.link.Beat(ctx, s.crew()); err != nil {
		_ = from.Sync(ctx) // it would only say the same again
		return control.None{}, err
	}
	s.tendMachine(ctx) // the policy may have turned the gateway on or off
	err := from.Sync(ctx)
	if trouble := s.link.Health().PolicyError; trouble != "" {
		err = errors.Join(err, errors.New(trouble))
	}
	return control.None{}, err
}

func (s *Service) stopOnRequest(_ context.Context, from caller, _ control.None) (control.None, error) {
	if !from.admin {
		return control.None{}, errors.New("only an administrator can stop the machine-wide service")
	}
	s.stop()
	return control.None{}, nil
}
