//go:build unix

package tour

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"

	"halofy-agent/specs/simulator"
)

// execute runs one command of a script. Any failure ends the tour, since a refusal is quick. Besides our
// programs and the system's own, a script has:
//
//	browse URL [NAME=VALUE...]   open a page, or with fields send its form
//	request METHOD PATH [JSON]   with the administrator's token
//	signed KEY PATH JSON         as a device would; KEY is "new", or the number of one of the fleet's accounts
//	converse TURNS COMMAND       play a conversation of Claude Code, and print what the hook said to its last command
func (t *Tour) execute(ctx context.Context, args []string) (err error) {
	shell := interp.HandlerCtx(ctx)
	step := fmt.Sprint(args[0], " on line ", shell.Pos.Line())
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var said string
	switch args[0] {
	case "browse":
		t.tap.during(step)
		said, err = t.browse(ctx, args[1], args[2:])
	case "request":
		t.tap.during(step)
		said, err = t.request(ctx, args[1], args[2], strings.Join(args[3:], ""), shell.Env.Get("HALOFY_TOKEN").Str)
	case "signed":
		t.tap.during(step)
		said, err = t.signed(ctx, args[1], args[2], strings.Join(args[3:], ""))
	case "converse":
		t.tap.during(step)
		said, err = t.converse(args[1], strings.Join(args[2:], " "))
	default:
		err = t.program(ctx, args, step)
	}
	if err != nil {
		t.fail(fmt.Errorf("%s: %.200s: %w", step, strings.Join(args, " "), err)) // also the rest of its pipeline
		return err
	}
	_, _ = io.WriteString(shell.Stdout, said) // a reader may have seen enough
	return nil
}

func (t *Tour) program(ctx context.Context, args []string, step string) error {
	shell, root := interp.HandlerCtx(ctx), programs()[args[0]]
	if root != nil {
		args[0] = t.Device.Programs.Path(args[0])
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = shell.Stdin, shell.Stdout, io.MultiWriter(&complaint, shell.Stderr)
	cmd.Dir, cmd.Env = shell.Dir, t.Device.Env()
	for _, name := range []string{"HALOFY_SERVER", "HALOFY_TOKEN"} {
		cmd.Env = append(cmd.Env, name+"="+shell.Env.Get(name).Str)
	}
	run := cmd.Run
	if root != nil {
		command, _, err := root.Find(args[1:])
		if err != nil {
			return err
		}
		run = func() error { return t.beside(ctx, command.CommandPath(), step, cmd) }
	}
	if err := run(); err != nil {
		return fmt.Errorf("%w: %s", err, &complaint)
	}
	return nil
}

// beside times one of our commands, just after both floors.
func (t *Tour) beside(ctx context.Context, name, step string, cmd *exec.Cmd) error {
	floor := exec.CommandContext(ctx, t.Floor)
	floor.Env = cmd.Env
	if err := t.Commands.Time(Floor, "", floor.Run); err != nil {
		return err
	}
	if _, err := t.request(ctx, http.MethodGet, "/healthz", "", ""); err != nil && t.Server.Process != nil {
		return err
	}
	t.tap.during(step)
	return t.Commands.Time(name, step, cmd.Run)
}

func (t *Tour) browse(ctx context.Context, link string, fields []string) (_ string, err error) {
	method, form := http.MethodGet, url.Values{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		method = http.MethodPost
		form.Add(name, value)
	}
	if strings.HasPrefix(link, "/") {
		link = t.tap.URL + link
	}
	hiddenField := regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)
	for _, hidden := range hiddenField.FindAllStringSubmatch(t.page, -1) {
		if method == http.MethodPost && !form.Has(hidden[1]) {
			form.Set(hidden[1], html.UnescapeString(hidden[2]))
		}
	}
	t.page, err = send(ctx, &t.browser, method, link, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	return t.page, err
}

func (t *Tour) request(ctx context.Context, method, path, body, token string) (string, error) {
	return send(ctx, t.tap.Client(), method, t.tap.URL+path, body, "Authorization", "Bearer "+token)
}

func send(ctx context.Context, client *http.Client, method, link, body, header, value string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, link, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set(header, value)
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s: %.3000s", response.Status, answer)
	}
	return string(answer), err
}

func (t *Tour) signed(ctx context.Context, whose, path, body string) (string, error) {
	_, key, _ := ed25519.GenerateKey(nil) // it cannot fail
	if n, err := strconv.Atoi(whose); err == nil {
		key = t.Fleet.Devices[n].AccountKey
	}
	client := simulator.NewClient(t.tap.URL, 1)
	defer client.Close()
	var answer json.RawMessage
	err := client.Call(ctx, key, path, json.RawMessage(body), &answer)
	return string(answer), err
}

func (t *Tour) converse(turns, last string) (string, error) {
	count, err := strconv.Atoi(turns)
	s := t.Device.Session()
	s.Start()
	for i := 0; i < count && err == nil; i++ {
		s.Prompt(fmt.Sprint("Fix failing test number ", i))
		s.Bash("go test ./...", "ok")
		err = s.Say("It passes now.")
		s.Stop("It passes now.")
	}
	answer := s.Bash(last, "")
	return answer.Stdout, err
}
