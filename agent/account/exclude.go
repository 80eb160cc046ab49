package account

import "sync/atomic"

// screenings keeps the hooks that wait for the companion in order. Each closes its channel when it is done.
type screenings struct{ latest atomic.Pointer[signal] }
