package store

import (
	"context"
	"fmt"
	"sync"

	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// compiled is the newest revision that was asked about, ready to be asked again.
type compiled struct {
	mu     sync.Mutex
	engine *policy.Engine
}

func (s *Store) engine(ctx context.Context) (*policy.Engine, error) {
	s.compiled.mu.Lock()
	defer s.compiled.mu.Unlock()
	number, err := s.Revision(ctx)
	if engine := s.compiled.engine; err != nil || engine != nil && engine.Revision() == number {
		return engine, err
	}
	newest, err := s.Policy(ctx, number)
	if err != nil {
		return nil, err
	}
	if s.compiled.engine, err = policy.New(ctx, policy.Options{Release: newest.Release, Revision: number}); err != nil {
		return nil, fmt.Errorf("compiling revision %d: %w", number, err)
	}
	return s.compiled.engine, nil
}

// grantable finds a rule in the policy that is in force for a team, and refuses
// one that nobody may lift.
func (s *Store) grantable(ctx context.Context, team, id string) (policy.RuleInfo, error) {
	engine, err := s.engine(ctx)
	if err != nil {
		return policy.RuleInfo{}, err
	}
	rule, found := engine.Rule(team, id)
	switch {
	case !found:
		return rule, admin.Refuse(protocol.InvalidRequest,
			"the policy in force for %s has no rule %q; it may have changed, so try the call again", team, id)
	case rule.Grantable == "":
		return rule, admin.Refuse(protocol.InvalidRequest,
			"the rule %q allows no grants; do the work another way, or ask an administrator about the rule", id)
	}
	return rule, nil
}
