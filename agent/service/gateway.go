package service

import (
	"context"
	"os"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/policy"
)

// tendGateway runs the gateway if policy asks for it, for the device or for any of its accounts.
func (s *Service) tendGateway(ctx context.Context) {
	g := s.link.Gate()
	device := g.Privacy(ctx, &gate.Subject{}, gate.Origin{})
	asked := []policy.Privacy{device.Privacy}
	for _, a := range s.accounts.All() {
		asked = append(asked, a.Privacy(ctx))
	}
	want := gateway.Settings{Network: s.link.Network(), Detector: device.Detector}
	// A policy that was lost or cannot be worked out has not turned the gateway off.
	unsure := g.Policy.Revision() == 0 && s.link.Health().PolicyError != ""
	for _, p := range asked {
		if unsure = unsure || p.Err != nil; p.Gateway && p.Err == nil && !want.On {
			want.On, want.Port, want.Upstreams = true, p.Port, p.Upstreams
		}
	}
	if (want.On || !unsure) && s.link.Gateway.Tend(ctx, want) {
		s.link.Nudge()
	}
}

// ReviveGateway is Revive for a session that needs the gateway at once. It returns
// the gateway if the service is back before a hook's patience ends.
func (m Manager) ReviveGateway(ctx context.Context) hosts.Gateway {
	if _, err := os.Stat(m.wantedPath()); err == nil && m.Revive() == nil && m.await(ctx, ipc.Patience/2, m.answers) {
		return adapters.Gateway(m.Place)
	}
	return hosts.Gateway{}
}

func (s *Service) passage(id string, call gateway.Call) (gateway.Passage, error) {
	from, err := s.admit(identity.Peer{ID: id})
	if err != nil {
		return nil, err
	}
	s.served.Add(1)
	return from.Passage(call), nil
}
