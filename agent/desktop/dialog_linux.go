package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"os/exec"
	"strings"
)

var errNoDialog = errors.New("neither zenity nor kdialog is installed")

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func askByDialog(ctx context.Context, q Question) (Answer, error) {
	switch {
	case installed("zenity"):
		return askZenity(ctx, q)
	case installed("kdialog"):
		return askKDialog(ctx, q)
	}
	return "", errNoDialog
}

// askZenity uses extra buttons, which print their label. With the usual two, Later
// could not be told from a closed window.
func askZenity(ctx context.Context, q Question) (Answer, error) {
	mnemonics := strings.NewReplacer("_", "__")
	yes, later := mnemonics.Replace(q.Yes), mnemonics.Replace(q.Later)
	var complaint bytes.Buffer
	cmd := zenity(ctx, q.Title, q.Text, "--question", "--switch", "--extra-button="+later, "--extra-button="+yes)
	cmd.Stderr = &complaint
	label, err := cmd.Output()
	switch chosen := strings.TrimSuffix(string(label), "\n"); {
	case chosen == yes:
		return Accepted, nil
	case chosen == later:
		return Postponed, nil
	case cmd.Process != nil && ctx.Err() != nil, err == nil,
		cmd.ProcessState.ExitCode() == 1 && !strings.Contains(complaint.String(), "open display"):
		return Dismissed, nil //nolint:nilerr // it was shown, and the exit code is its answer
	}
	return "", fmt.Errorf("zenity: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
}

func zenity(ctx context.Context, title, text string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "zenity",
		append(args, "--no-markup", "--width=380", "--title="+title, "--text="+text)...)
}

func askKDialog(ctx context.Context, q Question) (Answer, error) {
	mnemonics := strings.NewReplacer("&", "&&")
	cmd := kdialog(ctx, "--yesno", q.Title, q.Text,
		"--yes-label="+mnemonics.Replace(q.Yes), "--no-label="+mnemonics.Replace(q.Later))
	complaint, err := cmd.CombinedOutput()
	switch code := cmd.ProcessState.ExitCode(); {
	case code == 0:
		return Accepted, nil
	case code == 1:
		return Postponed, nil
	case code == 2, cmd.Process != nil && ctx.Err() != nil:
		return Dismissed, nil //nolint:nilerr // it was shown, and the exit code is its answer
	}
	return "", fmt.Errorf("kdialog: %w: %s", err, bytes.TrimSpace(complaint))
}

// kdialog passes rich text outright, since Qt would otherwise guess whether it is.
func kdialog(ctx context.Context, kind, title, text string, args ...string) *exec.Cmd {
	text = strings.NewReplacer("\n", "<br>", `\`, "&#92;").Replace(html.EscapeString(text))
	return exec.CommandContext(ctx, "kdialog", append(args, "--title="+title, kind+"=<qt>"+text+"</qt>")...)
}

func tellByDialog(title, text string) error {
	var cmd *exec.Cmd
	switch lasting := context.Background(); {
	case installed("zenity"):
		cmd = zenity(lasting, title, text, "--info")
	case installed("kdialog"):
		cmd = kdialog(lasting, "--msgbox", title, text)
	default:
		return errNoDialog
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // only reaps it
	return nil
}
