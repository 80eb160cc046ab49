package review

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// stageVar marks every process of a stage with the stage's folder. A process group
// would not do, since some hosts start a daemon that leaves theirs.
const stageVar = "HALOFY_REVIEW"

// remaining returns the processes that were started on a stage, and still run.
func remaining(ctx context.Context, root string) ([]int32, error) {
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for what the host left running: %w", err)
	}
	mark := stageVar + "=" + root
	return slices.DeleteFunc(pids, func(pid int32) bool { return !slices.Contains(environ(ctx, pid), mark) }), nil
}

// sweep ends the processes that were started on a stage, and no other.
func sweep(ctx context.Context, root string) error {
	const rounds, pause = 100, 20 * time.Millisecond
	for range rounds {
		pids, err := remaining(ctx, root)
		if len(pids) == 0 {
			return err
		}
		for _, pid := range pids {
			if p, err := os.FindProcess(int(pid)); err == nil {
				_, _ = p.Kill(), p.Release() // the next round tells whether it worked
			}
		}
		time.Sleep(pause)
	}
	return fmt.Errorf("the host left a process that will not end; it has %s in its environment", stageVar)
}
