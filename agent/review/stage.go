package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"halofy-agent/agent/ipc"
	"halofy-agent/collectors/programs"
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	mock "halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
)

// These are far more than a turn takes, even on a busy computer.
const (
	turnLimit   = 2 * time.Minute
	maxRequests = 200
)

// stage is a throwaway home and project, in which a host is led to a mock model.
type stage struct {
	host    hosts.Reviewable
	spec    hosts.Spec
	program string
	root    string // holds all the rest
	project string
	env     hosts.Env
	ledger  *edit.Ledger
	model   *mock.Model
}

func newStage(ctx context.Context, host hosts.Reviewable, program, search string) (*stage, error) {
	made, err := os.MkdirTemp("", hosts.StagePrefix)
	if err != nil {
		return nil, err
	}
	root, err := filepath.EvalSymlinks(made) // hosts differ in which spelling they report
	if err != nil {
		return nil, errors.Join(err, os.Remove(made))
	}
	s := &stage{
		host: host, spec: host.Spec(), program: program, root: root, project: filepath.Join(root, "project"),
		env: bareEnv(root, search), ledger: edit.NewLedger(filepath.Join(root, "ledger")),
	}
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("set %s up in a throwaway home: %w", s.spec.Title, err), s.close(ctx))
	}
	return s, nil
}

// bareEnv has nothing of the person's, so no key and no variable that moves a profile.
func bareEnv(root, search string) hosts.Env {
	home, temp := filepath.Join(root, "home"), filepath.Join(root, "tmp")
	vars := map[string]string{"PATH": search, "TMPDIR": temp, "LANG": "C.UTF-8", "TERM": "dumb", stageVar: root}
	if runtime.GOOS == "windows" {
		vars["USERPROFILE"], vars["TEMP"], vars["TMP"] = home, temp, temp
		vars["APPDATA"], vars["LOCALAPPDATA"] = filepath.Join(home, `AppData\Roaming`), filepath.Join(home, `AppData\Local`)
		for _, name := range []string{"SystemRoot", "ComSpec", "PATHEXT", "ProgramData", "ProgramFiles"} {
			vars[name] = os.Getenv(name)
		}
	}
	return hosts.Env{Home: home, Vars: vars}
}

func (s *stage) prepare(ctx context.Context) (err error) {
	for _, folder := range []string{s.env.Home, s.project, s.env.Vars["TMPDIR"]} {
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
	}
	if s.model, err = mock.Start(0, []hosts.Host{s.host}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, turnLimit)
	defer cancel()
	return s.model.Prepare(ctx, s.host.Driver(), s.command, s.env.Home, s.project)
}

func (s *stage) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Env = s.project, s.env.For(s.program)
	return cmd
}

func (s *stage) close(ctx context.Context) error {
	if s.model != nil {
		_ = s.model.Close()
	}
	return errors.Join(sweep(context.WithoutCancel(ctx), s.root), os.RemoveAll(s.root))
}

// version returns the program's version as the service would learn it, or "".
func (s *stage) version(ctx context.Context) string {
	spec := s.spec
	spec.Program.Command = filepath.Base(s.program)
	if runtime.GOOS == "windows" {
		spec.Program.Command = strings.TrimSuffix(spec.Program.Command, filepath.Ext(s.program))
	}
	env := bareEnv(s.root, filepath.Dir(s.program)+string(filepath.ListSeparator)+s.env.Vars["PATH"])
	found := programs.Find(ctx, spec, env)
	if i := slices.IndexFunc(found, func(p programs.Program) bool { return p.Path == s.program }); i >= 0 {
		return found[i].Version
	}
	return ""
}

// target is the throwaway profile, with hooks that lead to the service at place.
func (s *stage) target(place ipc.Place) hosts.Target {
	target := hosts.Target{
		Profile: s.spec.Profile(s.env), Home: s.env.Home, Hook: place.Command(s.spec.Name, ipc.AccountEntry),
	}
	if runtime.GOOS != "windows" {
		target.Service.Socket = place.Socket()
	}
	return target
}

// turn is what came of one prompt.
type turn struct {
	prompt   string
	session  string
	output   string         // the end of what the host printed
	requests mock.Exchanges // those that asked the model for something
	events   []event.Event
}

// play runs a scripted turn, in a new session unless one is named.
func (s *stage) play(ctx context.Context, session string, script mock.Script) (turn, error) {
	return s.prompt(ctx, mock.Turn{Text: "Follow this script.", Script: script, Session: session})
}

func (s *stage) prompt(ctx context.Context, given mock.Turn) (turn, error) {
	const maxOutput = 1500
	ctx, cancel := context.WithTimeout(ctx, turnLimit)
	defer cancel()
	before := len(s.model.Exchanges())
	go func() {
		for ctx.Err() == nil && len(s.model.Exchanges()) <= before+maxRequests {
			time.Sleep(quiet)
		}
		cancel()
	}()
	given.Home, given.Project = s.env.Home, s.project
	result, err := s.model.Run(ctx, s.host.Driver(), s.command, given)
	if len(s.model.Exchanges()) > before+maxRequests {
		err = fmt.Errorf("%s asked the mock model over %d times in one turn, and was ended", s.spec.Title, maxRequests)
	}
	tail := func(text string) string { return text[max(0, len(text)-maxOutput):] }
	return turn{
		prompt: given.Script.Prompt(given.Text), session: result.Session,
		output:   strings.TrimSpace(tail(result.Stdout) + "\n" + tail(result.Stderr)),
		requests: slices.DeleteFunc(s.model.Exchanges()[before:], func(e mock.Exchange) bool { return e.ID == "" }),
	}, err
}

// made reports whether a command has made a file of that name in the project.
func (s *stage) made(name string) bool {
	_, err := os.Stat(filepath.Join(s.project, name))
	return err == nil
}
