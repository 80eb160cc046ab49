package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"halofy-agent/agent/state"
	"halofy-agent/hosts/all"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
)

// ErrUnusable means that neither copy of the stored bundle can be read and verified.
var ErrUnusable = errors.New("the stored policy is unusable")

func policyPath(dir state.Dir) string { return dir.Public("policy.tar.gz") }

// WritePolicy stores a bundle that Compile has accepted.
func WritePolicy(dir state.Dir, signed []byte) error {
	return state.KeepBytes(policyPath(dir), signed, state.Everybody)
}

// RemovePolicy deletes the stored bundle.
func RemovePolicy(dir state.Dir) error { return state.Discard(policyPath(dir)) }

// ReadPolicy prepares the stored bundle. Without one, that is the default policy.
// If the bundle is damaged it is the default policy too, beside the error.
func ReadPolicy(ctx context.Context, dir state.Dir, keys ...protocol.Key) (*policy.Engine, error) {
	engine, _, err := ReadBundle(ctx, dir, keys...)
	return engine, err
}

// ReadBundle is ReadPolicy for the service, which also gets the bundle, to mend either copy with.
func ReadBundle(ctx context.Context, dir state.Dir, keys ...protocol.Key) (_ *policy.Engine, signed []byte, _ error) {
	engine, err := state.Either(policyPath(dir), func(path string) (_ *policy.Engine, err error) {
		if signed, err = os.ReadFile(path); err != nil {
			return nil, err
		}
		for _, key := range keys {
			engine, failure := compile(ctx, signed, key, true)
			if failure == nil {
				return engine, nil
			}
			err = cmp.Or(err, failure)
		}
		return nil, err
	})
	if engine != nil {
		return engine, signed, nil
	}
	engine, failure := defaultPolicy(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return engine, nil, failure
	}
	return engine, nil, fmt.Errorf("%w: %w", ErrUnusable, err)
}

// Compile verifies a bundle and prepares it.
func Compile(ctx context.Context, signed []byte, key protocol.Key) (*policy.Engine, error) {
	return compile(ctx, signed, key, false)
}

func compile(ctx context.Context, signed []byte, key protocol.Key, tried bool) (*policy.Engine, error) {
	public, err := key.Public()
	if err != nil {
		return nil, fmt.Errorf("the server's policy key: %w", err)
	}
	release, revision, err := bundle.Open(signed, public)
	if err != nil {
		return nil, err
	}
	return policy.New(ctx, policy.Options{Release: release, Revision: revision, Reviews: all.Reviews(), Tried: tried})
}

func defaultPolicy(ctx context.Context) (*policy.Engine, error) {
	return policy.New(ctx, policy.Options{Reviews: all.Reviews()})
}
