package desktop

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// The scripts address no other application, so macOS asks for no permission.
const (
	askScript = `on run {theTitle, theText, acceptLabel, laterLabel}
	activate
	try
		display dialog theText with title theTitle buttons {laterLabel, acceptLabel} default button 2 cancel button 1
	on error number -128
		return "` + string(Postponed) + `"
	end try
	return "` + string(Accepted) + `"
end run`

	notifyScript = `on run {theTitle, theText}
	display notification theText with title theTitle
end run`
)

func graphical() bool {
	session, _ := exec.Command("/bin/launchctl", "managername").Output()
	return string(bytes.TrimSpace(session)) == "Aqua"
}

func ask(ctx context.Context, q Question) (Answer, error) {
	answer, err := osascript(ctx, askScript, q.Title, q.Text, q.Yes, q.Later)
	if err != nil && ctx.Err() != nil {
		return Dismissed, nil //nolint:nilerr // it was shown until ctx ended
	}
	return Answer(answer), err
}

func notify(ctx context.Context, title, text string) error {
	_, err := osascript(ctx, notifyScript, title, text)
	return err
}

func osascript(ctx context.Context, script string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, "/usr/bin/osascript", append([]string{"-e", script, "--"}, args...)...)
	cmd.Stderr = &complaint
	result, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("osascript: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(string(result)), nil
}
