package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
)

// prefix is where "npm install --global" puts things, and is on every account's PATH.
const prefix = "/usr/local"

// Install copies programs to /usr/local/bin, where every account can run them.
// The folder that they were built in may be closed to all but root.
func Install(programs ...string) error { return installBelow("/", programs) }

func installBelow(root string, programs []string) error {
	target := filepath.Join(root, prefix, "bin")
	for _, program := range programs {
		source, err := filepath.Abs(program)
		if err != nil {
			return err
		}
		if err := administer("install", "-D", "--mode=0755", "--target-directory="+target, source); err != nil {
			return err
		}
	}
	return nil
}

// InstallHosts lays out Claude Code and Codex from the tools folder as a global
// npm install would. It copies hundreds of megabytes, so call it once in a suite.
func InstallHosts() error {
	if !Inside() {
		return ErrOutside
	}
	node, err := exec.LookPath("node")
	if err == nil {
		node, err = filepath.EvalSymlinks(node)
	}
	if err == nil && !strings.HasPrefix(node, "/usr/") { // a version manager's, in someone's home
		err = Install(node)
	}
	if err != nil {
		return fmt.Errorf("put Node.js on every account's PATH: %w", err)
	}
	for _, name := range []string{"claude-code", "codex"} {
		host, _ := all.Named(name)
		if err := installPackage(host.Spec().Program.Package); err != nil {
			return fmt.Errorf("install %s (\"make test-native\" fetches it): %w", host.Spec().Title, err)
		}
	}
	return nil
}

// HostPath returns a PATH on which every account finds Node 24 and the hosts of one
// set in the tools folder: "hosts", or "newest". Nothing is copied, and no spec
// that does not ask for them finds those hosts.
func HostPath(set string) (string, error) {
	const open = "/run/halofy-tools" // the folders above the real one may be closed to accounts
	if _, err := os.Stat(open); err != nil {
		if err := administer("mount", "--mkdir", "--bind", Tools(), open); err != nil {
			return "", err
		}
		// OpenClaw's first start finishes its installation, which an account may not write to.
		openclaw := filepath.Join(open, "hosts", "node_modules", "openclaw", "openclaw.mjs")
		if err := administer(filepath.Join(open, "node", "bin", "node"), openclaw, "--help"); err != nil {
			return "", err
		}
	}
	modules := filepath.Join(open, set, "node_modules")
	folders := []string{filepath.Join(modules, ".bin"), filepath.Join(modules, "opencode-linux-x64", "bin")}
	return strings.Join(append(folders, filepath.Join(open, "node", "bin"), systemPath), ":"), nil
}

func installPackage(name string) error {
	source := filepath.Join(Tools(), "hosts", "node_modules")
	target := filepath.Join(prefix, "lib", "node_modules", name)
	var manifest struct{ Bin, OptionalDependencies map[string]string }
	data, err := os.ReadFile(filepath.Join(source, name, "package.json"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &manifest); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(target), os.CopyFS(target, os.DirFS(filepath.Join(source, name)))); err != nil {
		return err
	}
	// A global package keeps its dependencies inside it. Only this platform's are there.
	for dependency := range manifest.OptionalDependencies {
		from := filepath.Join(source, dependency)
		if _, err := os.Stat(from); errors.Is(err, os.ErrNotExist) {
			continue
		}
		if err := os.CopyFS(filepath.Join(target, "node_modules", dependency), os.DirFS(from)); err != nil {
			return err
		}
	}
	for command, file := range manifest.Bin {
		program := filepath.Join("..", "lib", "node_modules", name, file)
		if err := administer("ln", "--symbolic", "--force", program, filepath.Join(prefix, "bin", command)); err != nil {
			return err
		}
	}
	// The tools may have been fetched under a strict umask.
	return administer("chmod", "--recursive", "a+rX", target)
}

// Turn runs one turn of the named host as the account, in its home, against the
// mock model. InstallHosts comes first.
func (a Account) Turn(model *review.Model, name string, turn review.Turn) (review.Result, error) {
	named, _ := all.Named(name)
	host, ok := named.(hosts.Reviewable)
	if !ok {
		return review.Result{}, fmt.Errorf("%q is not a host that can run against the mock model", name)
	}
	ctx, cancel := context.WithTimeout(context.Background(), defaultTimeout)
	defer cancel()
	return model.Run(ctx, host.Driver(), func(ctx context.Context, args ...string) *exec.Cmd {
		return a.Cmd(ctx, host.Spec().Program.Command, args...)
	}, turn)
}
