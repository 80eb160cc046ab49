package dialect

import "halofy-agent/hosts/edit"

// Timeout is in seconds, and leaves room for a hook that waits for the service and then decides alone.
const Timeout = 30

// Groups returns an entry under "hooks" for each event: a group with no matcher,
// whose one handler is a Command. mark tells those handlers from anyone else's.
func Groups(hook []string, mark string, events ...string) ([]edit.Entry, error) {
	list := &edit.List{Inner: "hooks", Field: "command", Mark: mark}
	var entries []edit.Entry
	for _, event := range events {
		command, err := Command(hook, event)
		if err != nil {
			return nil, err
		}
		handler := map[string]any{"type": "command", "command": command, "timeout": Timeout}
		group := map[string]any{"hooks": []any{handler}}
		entries = append(entries, edit.Entry{Key: []string{"hooks", event}, Value: group, List: list})
	}
	return entries, nil
}
