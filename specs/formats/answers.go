//go:build unix

package formats

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"halofy-agent/specs/rig"
)

// Answers has what halofyctl printed, by its arguments: the JSON values, one after another.
type Answers map[string][]any

// Ask puts each question to a server.
func Ask(server *rig.Server, questions []string) (Answers, error) {
	answers := Answers{}
	for _, question := range questions {
		out, err := server.Ctl(append(strings.Fields(question), "--json")...)
		for values := json.NewDecoder(strings.NewReader(out)); err == nil; {
			var value any
			if err = values.Decode(&value); err == nil {
				answers[question] = append(answers[question], value)
			}
		}
		if !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("halofyctl %s: %w", question, err)
		}
	}
	return answers, nil
}

// Restore returns a server that has only the backup and what docs/server.md says to keep beside it.
// The arguments may name a database.
func Restore(args ...string) (*rig.Server, error) {
	restored, kept := &rig.Server{Programs: Programs, Dir: NewServer().Dir + "/restored", Args: args}, NewServer().Data()
	err := os.MkdirAll(restored.Data(), 0o700)
	for _, name := range []string{"master.key", "restrictions", "erased"} {
		err = errors.Join(err, os.Rename(filepath.Join(kept, name), filepath.Join(restored.Data(), name)))
	}
	return restored, errors.Join(err, Transfer(append([]string{"restore", Backup, "--data", restored.Data()}, args...)...))
}

// Transfer runs a command of halofy-server with --apply.
func Transfer(args ...string) error {
	cmd := exec.Command(Programs.Path("halofy-server"), append(args, "--apply")...)
	cmd.Env = []string{}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("halofy-server %s: %w: %s", args[0], err, out)
	}
	return nil
}

// Ctl prepares a command of halofyctl that knows of nothing but the device's home.
func Ctl(args ...string) *exec.Cmd {
	cmd := exec.Command(Programs.Path("halofyctl"), args...)
	cmd.Env = []string{"HOME=" + NewDevice().Home()}
	return cmd
}
