package programs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"halofy-agent/hosts"
)

// Running returns, for each host that this account has a process of, when the oldest started.
func Running(ctx context.Context, specs []hosts.Spec) (map[string]time.Time, error) {
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	running := map[string]time.Time{}
	self := accountOf(ctx, &process.Process{Pid: int32(os.Getpid())})
	for _, pid := range pids {
		// The name is cheap to learn everywhere, and the executable is not.
		p := &process.Process{Pid: pid}
		if name, _ := p.NameWithContext(ctx); !plausible(specs, name) || accountOf(ctx, p) != self {
			continue
		}
		if host := hostOf(specs, filesOf(ctx, p)); host != "" {
			created, _ := p.CreateTimeWithContext(ctx)
			if oldest, seen := running[host]; !seen || created < oldest.UnixMilli() {
				running[host] = time.UnixMilli(created).UTC()
			}
		}
	}
	return running, ctx.Err()
}

// hostOf names the host that a process runs. A known layout outweighs a name: on
// Windows, Claude Desktop and Claude Code are both claude.exe.
func hostOf(specs []hosts.Spec, files []string) (host string) {
	for _, spec := range specs {
		if program, ok := identify(spec, files); program.Layout != "" {
			return spec.Name
		} else if ok {
			host = spec.Name
		}
	}
	return host
}

// plausible says whether a process of that name may be a host. Some installers name the executable after its version.
func plausible(specs []hosts.Spec, name string) bool {
	return isInterpreter(name) || strings.HasSuffix(name, "MainThread") || strings.IndexAny(name, "0123456789") == 0 ||
		slices.ContainsFunc(specs, func(spec hosts.Spec) bool {
			return spec.Program.Command != "" && strings.HasPrefix(strings.ToLower(name), spec.Program.Command)
		})
}

func isInterpreter(name string) bool {
	return slices.Contains([]string{"node", "nodejs", "bun"}, strings.TrimSuffix(name, ".exe"))
}

func accountOf(ctx context.Context, p *process.Process) string {
	if ids, err := p.UidsWithContext(ctx); err == nil && len(ids) > 0 {
		return fmt.Sprint(ids[0])
	}
	name, _ := p.UsernameWithContext(ctx) // Windows has no user ids
	return name
}

// filesOf returns a process's executable and, for an interpreter, its script.
func filesOf(ctx context.Context, p *process.Process) []string {
	executable, err := p.ExeWithContext(ctx)
	if err != nil {
		return nil
	}
	files := []string{executable}
	if isInterpreter(filepath.Base(executable)) {
		args, _ := p.CmdlineSliceWithContext(ctx)
		if i := slices.IndexFunc(args[min(1, len(args)):], filepath.IsAbs); i >= 0 {
			if script, err := filepath.EvalSymlinks(args[1+i]); err == nil {
				files = append(files, script)
			}
		}
	}
	return files
}

func identify(spec hosts.Spec, files []string) (Program, bool) {
	for _, file := range files {
		file, replaced := strings.CutSuffix(file, " (deleted)")
		program, ok := recognize(spec, file)
		if replaced && !strings.Contains(file, program.Version) {
			program.Version = "" // the manifest is that of the update, not of what runs
		}
		if ok || strings.TrimSuffix(filepath.Base(file), ".exe") == spec.Program.Command {
			return program, true
		}
	}
	return Program{}, false
}
