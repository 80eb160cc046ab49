package programs

import (
	"context"

	"github.com/shirou/gopsutil/v3/process"

	"halofy-agent/hosts"
)

// Describe returns what can be learnt of the host that is the process pid or its
// nearest ancestor, given the variables that its hook saw.
func Describe(ctx context.Context, host hosts.Host, pid int, env hosts.Env) (run hosts.Run) {
	spec, p := host.Spec(), &process.Process{Pid: int32(pid)}
	var program Program
	var args []string
	for range maxAncestors + 1 {
		var found bool
		if program, found = identify(spec, filesOf(ctx, p)); found {
			args, _ = p.CmdlineSliceWithContext(ctx)
			break
		}
		parent, err := p.PpidWithContext(ctx)
		if err != nil || parent <= 0 {
			break
		}
		p = &process.Process{Pid: parent}
	}
	if launcher, tells := host.(hosts.Launcher); tells {
		run = launcher.Launched(args[min(1, len(args)):], env)
	}
	run.Version = program.Version
	return run
}
