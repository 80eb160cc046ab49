package codex

import (
	"path/filepath"
	"runtime"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

// closingTimeout is the most seconds that Codex allows a hook as a session ends.
const closingTimeout = 3

// Plan returns entries in requirements.toml for a machine-wide target, and else
// in the profile's hooks.json, with their trust in its config.toml.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	target, provider := host.pinned(target)
	if target.MachineWide() {
		return planMachine(target, provider)
	}
	hooks, preview, err := profileHooks(target)
	if err != nil {
		return nil, err
	}
	// Trust goes first, so that Codex never sees a hook to ask the person about.
	return []edit.File{trust(target, hooks, preview), hooks}, nil
}

func planMachine(target hosts.Target, provider []edit.Entry) ([]edit.File, error) {
	path := systemPath(target, "requirements.toml")
	if err := dialect.Planted(path); err != nil {
		return nil, err
	}
	requirements, err := edit.Read(path, edit.TOML)
	if err != nil {
		return nil, err
	}
	entries, err := hookEntries(target, nil)
	// Without the pin, any account could switch all hooks off, managed ones too.
	pin := edit.Entry{Key: []string{featuresKey(requirements), "hooks"}, Value: true}
	entries = slices.Concat([]edit.Entry{pin}, entries, provider)
	return []edit.File{{Path: path, Format: edit.TOML, Shared: true, Entries: entries}}, err
}

// featuresKey returns the name that requirements use for their features. Codex
// knows two, and does not start if a file has both.
func featuresKey(requirements edit.Tree) string {
	if _, ok := requirements["feature_requirements"]; ok {
		return "feature_requirements"
	}
	return "features"
}

func profileHooks(target hosts.Target) (edit.File, edit.Preview, error) {
	// Trust is by position, so an empty group keeps the place of ours when the person's own follow it.
	entries, err := hookEntries(target, map[string]any{"hooks": []any{}})
	if err != nil {
		return edit.File{}, edit.Preview{}, err
	}
	file := edit.File{Path: filepath.Join(target.Profile, "hooks.json"), Format: edit.JSON, Entries: entries}
	preview, err := file.Preview()
	return file, preview, err
}

// hookEntries returns one group for each event. Having no matcher, it sees every tool.
func hookEntries(target hosts.Target, vacancy any) ([]edit.Entry, error) {
	list := &edit.List{Inner: "hooks", Field: "command", Mark: dialect.CommandMark, Vacancy: vacancy}
	var entries []edit.Entry
	for _, event := range hookEvents() {
		handler, err := commandHandler(slices.Concat(target.Hook, []string{event}, pinArgs(target)))
		if err != nil {
			return nil, err
		}
		handler["type"], handler["timeout"] = "command", dialect.Timeout
		if event == dialect.SessionEnd || event == interrupted {
			handler["timeout"] = closingTimeout
		}
		group := map[string]any{"hooks": []any{handler}}
		entries = append(entries, edit.Entry{Key: []string{"hooks", event}, Value: group, List: list})
	}
	return entries, nil
}

// commandHandler returns the fields of a handler that say what to run. Codex
// takes no list of arguments, only a line for the account's shell.
func commandHandler(words []string) (handler map[string]any, err error) {
	hook, last := words[:len(words)-1], words[len(words)-1]
	handler = map[string]any{}
	if handler["command"], err = dialect.POSIXCommand(hook, last); err == nil && dialect.OnWindows(hook) {
		handler["commandWindows"], err = dialect.Command(hook, last)
	}
	return handler, err
}

func configPath(target hosts.Target) string { return filepath.Join(target.Profile, "config.toml") }

func systemPath(target hosts.Target, name string) string {
	folder := "/etc/codex"
	if runtime.GOOS == "windows" {
		folder = dialect.ProgramData("OpenAI", "Codex")
	}
	return target.Rooted(filepath.Join(folder, name))
}
