//go:build unix

package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"halofy-agent/protocol/event"
)

// Server is a halofy-server on loopback.
type Server struct {
	Programs Programs
	Dir      string // its data, its log and what is published to it
	Args     []string
	URL      string
	Process  *os.Process
}

// Start runs the server, on the address that it had before if it had one. It
// outlives this process unless it is stopped.
func (s *Server) Start() error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	listen := "127.0.0.1:0"
	if _, address, known := strings.Cut(s.URL, "://"); known {
		listen = address
	}
	cmd := exec.Command(s.Programs.Path("halofy-server"), append([]string{
		"serve", "--data", s.Data(), "--listen", listen,
	}, s.Args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = []string{}, log, log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.Process = cmd.Process
	var said []byte
	if err := await("the server's start", func() bool {
		said, _ = os.ReadFile(log.Name())
		match := regexp.MustCompile(`listening on (\S+)\n`).FindSubmatch(said)
		if match != nil {
			s.URL = string(match[1])
		}
		return match != nil
	}); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}

// Stop ends the server at once.
func (s *Server) Stop() {
	if s.Process != nil {
		_ = s.Process.Kill()
		_, _ = s.Process.Wait()
		s.Process = nil
	}
}

// Data is the server's own folder.
func (s *Server) Data() string { return filepath.Join(s.Dir, "data") }

// Ctl runs halofyctl as the administrator, and returns its output.
func (s *Server) Ctl(args ...string) (string, error) {
	token, err := os.ReadFile(filepath.Join(s.Data(), "admin.token"))
	env := []string{"HALOFY_SERVER=" + s.URL, "HALOFY_TOKEN=" + strings.TrimSpace(string(token))}
	if i := slices.Index(s.Args, "--tls-cert"); i >= 0 {
		args = append(args, "--ca-file", s.Args[i+1])
	}
	result := run(env, "", append([]string{s.Programs.Path("halofyctl")}, args...)...)
	return strings.TrimSpace(result.Stdout), errors.Join(err, result.Err())
}

// Claim adds a person, unless the server knows them, and returns a claim for them.
func (s *Server) Claim(email, team string) (string, error) {
	_, _ = s.Ctl("people", "add", email, "--team", team)
	return s.Ctl("claims", "new", email)
}

// Publish makes these files, by name, the organization's policy.
func (s *Server) Publish(files map[string]string, flags ...string) error {
	dir := filepath.Join(s.Dir, "policy")
	err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if err == nil {
		_, err = s.Ctl(append([]string{"policy", "publish", dir}, flags...)...)
	}
	return err
}

// NoDestroy is a policy that denies `terraform destroy`.
func NoDestroy() map[string]string {
	return map[string]string{"terraform.rego": `package halofy.tool

deny contains {"id": "no-terraform-destroy", "message": "Use the pipeline."} if {
	some command in input.tool.commands
	command.argv[0] == "terraform"
	"destroy" in command.argv
}
`}
}

// Archived is one line of `halofyctl events export`.
type Archived struct {
	event.Event
	Person   string    `json:"person"`
	Account  string    `json:"account"`
	Received time.Time `json:"received"`
}

// Events exports the archive.
func (s *Server) Events() ([]Archived, error) {
	export, err := s.Ctl("events", "export")
	var events []Archived
	for lines := json.NewDecoder(strings.NewReader(export)); err == nil && lines.More(); {
		events = append(events, Archived{})
		err = lines.Decode(&events[len(events)-1])
	}
	return events, err
}

// String sums an event up in one line: its type, then what is most telling about it.
func (e Archived) String() string {
	words := []string{string(e.Type)}
	if e.Tool != nil && e.Tool.Failed {
		words = append(words, "failed")
	}
	switch {
	case e.Missing != nil:
		words = append(words, string(e.Missing.Reason))
	case e.Tokens != nil:
		words = append(words, fmt.Sprintf("%d in, %d out", e.Tokens.Input, e.Tokens.Output))
	case e.Type == event.Decision:
		if words = append(words, string(e.Receipt.Outcome)); len(e.Receipt.Rules) > 0 {
			words = append(words, e.Receipt.Rules[0].ID)
		}
	case e.Content != nil:
		words = append(words, e.Content.Text+string(e.Content.Input)+string(e.Content.Output))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}
