// Package desktop speaks to the person at an account's graphical session: it asks
// a question, shows a message, or opens a page in their browser.
//
// Linux gets a freedesktop notification with buttons (notification_linux.go), or a
// dialog program where notifications have none. macOS gets an AppleScript dialog,
// and Windows a message box. Text is always handed over as data, so it is never
// read as markup, as script or as an option. Nothing is loaded or connected until
// it is needed.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pkg/browser"

	"halofy-agent/protocol/command"
)

// launchWait is how long Open waits for a launcher to fail. Some launchers last as long as the browser.
const launchWait = 3 * time.Second

// Question is something to accept now or put off. Yes and Later label its buttons, in a word or two.
type Question struct{ Title, Text, Yes, Later string }

// Answer is what the person did with a Question.
type Answer string

// The answers.
const (
	Accepted  Answer = "accepted"
	Postponed Answer = "postponed"
	Dismissed Answer = "dismissed" // closed or left unanswered
)

// Available reports whether this process runs in a graphical session. One reached
// over SSH does not count: a notification would appear on the far machine's screen.
func Available() bool { return os.Getenv("SSH_CONNECTION") == "" && graphical() }

// Ask shows a question and waits for its answer. If ctx ends first, the question is
// taken down and counts as Dismissed. An error means that nothing could be shown.
func Ask(ctx context.Context, q Question) (Answer, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return ask(ctx, Question{command.Plain(q.Title), plainLines(q.Text), command.Plain(q.Yes), command.Plain(q.Later)})
}

// Notify shows a message. It does not wait for the person, except on Windows,
// where the message would go away with this process: there it lasts until ctx ends.
func Notify(ctx context.Context, title, text string) error {
	return notify(ctx, command.Plain(title), plainLines(text))
}

// Open opens a web page in the person's browser.
func Open(page string) error {
	// The launchers would as gladly start a program.
	if u, err := url.Parse(page); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("only an http or https address can be opened")
	}
	launched := make(chan error, 1)
	go func() { launched <- browser.OpenURL(page) }()
	select {
	case err := <-launched:
		if err != nil {
			return fmt.Errorf("no browser could be started: %w", err)
		}
	case <-time.After(launchWait):
	}
	return nil
}

func plainLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = command.Plain(line)
	}
	return strings.Join(lines, "\n")
}
