package review

import (
	"context"
	"time"
)

// A host may exit before its last hook has run. While anything of it is left, a turn is
// judged once no hook has come for quiet. A check has patience to come right.
const (
	quiet    = 150 * time.Millisecond
	patience = 2 * time.Second
)

// settle judges a turn that has ended on the stage at root, until it passes or patience runs out.
func settle(ctx context.Context, root string, lastHook func() time.Time, judge func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(patience)
	left, err := remaining(ctx, root)
	for wait := err != nil || len(left) > 0; ctx.Err() == nil; wait = true {
		if wait {
			if time.Sleep(quiet); time.Since(lastHook()) < quiet && time.Now().Before(deadline) {
				continue
			}
		}
		if passed, err := judge(); passed || err != nil || time.Now().After(deadline) {
			return passed, err
		}
	}
	return false, ctx.Err()
}
