package programs

import (
	"context"
	"os"
	"os/exec"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/protocol/input"
)

const (
	askTimeout = 5 * time.Second
	maxAnswer  = 4 << 10
	// answerLife bounds the error when a version manager's shim stays the same and what it starts does not.
	answerLife = 15 * time.Minute
)

// answer is what a program said of its version, and what its file was like then.
type answer struct {
	version         string
	size            int64
	modified, asked time.Time
}

// ask returns the version that a program prints, and runs it only if that is
// harmless and it has changed.
func (f *Finder) ask(ctx context.Context, spec hosts.Spec, env hosts.Env, path string) string {
	info, err := os.Stat(path)
	if err != nil || spec.Program.Editor || spec.Program.NeverRun {
		return ""
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.answers[path]
	if known.size == info.Size() && known.modified.Equal(info.ModTime()) && time.Since(known.asked) < answerLife {
		return known.version
	}
	version := printedVersion(ctx, spec, env, path)
	if ctx.Err() == nil {
		if f.answers == nil {
			f.answers = map[string]answer{}
		}
		f.answers[path] = answer{version, info.Size(), info.ModTime(), time.Now()}
	}
	return version
}

func printedVersion(ctx context.Context, spec hosts.Spec, env hosts.Env, path string) string {
	// Some hosts write to their profile whatever they are asked, so they get one to throw away.
	scratch, err := os.MkdirTemp("", "halofy-version-")
	if err != nil {
		return ""
	}
	defer os.RemoveAll(scratch)

	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	out := input.Head{Limit: maxAnswer}
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = scratch, &out, time.Second
	cmd.Env = env.For(path)
	for _, name := range []string{spec.ProfileVar, spec.ParentVar} {
		if name != "" {
			cmd.Env = append(cmd.Env, name+"="+scratch)
		}
	}
	if _ = cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return ""
	}
	return versionIn(out.String())
}
