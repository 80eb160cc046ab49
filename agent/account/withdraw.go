package account

import (
	"context"
	"sync"
)

// upload is the request that is under way with the person's data, of which there is one at a time.
type upload struct {
	mu     sync.Mutex
	cancel context.CancelCauseFunc
}
