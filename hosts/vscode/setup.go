package vscode

import (
	"errors"
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/copilot"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

// hookFolder is where VS Code looks, whatever COPILOT_HOME says.
const hookFolder = ".copilot/hooks"

// Plan returns a file of hooks in the account's home.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	if !filepath.IsAbs(target.Home) {
		return nil, errors.New("the account's home is not known")
	}
	return copilot.HookFile(filepath.Join(target.Home, hookFolder, "halofy-vscode.json"), target,
		dialect.SessionStart, dialect.UserPromptSubmit, dialect.PreToolUse, dialect.PostToolUse,
		dialect.PreCompact, dialect.Stop)
}

// Obstacle looks for a policy or a setting that turns the hooks off.
func (Host) Obstacle(target hosts.Target) error {
	policy, path, err := target.Preferences("com.microsoft.VSCode")
	if err == nil && len(policy) == 0 {
		path = target.Rooted("/etc/vscode/policy.json")
		policy, err = edit.Read(path, edit.JSONC)
	}
	const byPolicy = "Have an administrator change that policy."
	switch {
	case err != nil:
		return err
	case policy["ChatHooks"] == false:
		return &edit.Obstacle{Cause: path + " sets ChatHooks to false.", Remedy: byPolicy}
	case policy["ChatAllowManagedHooksOnly"] == true:
		return &edit.Obstacle{Cause: path + " sets ChatAllowManagedHooksOnly.", Remedy: byPolicy}
	}

	path = filepath.Join(target.Profile, "User", "settings.json")
	settings, err := edit.Read(path, edit.JSONC)
	switch {
	case settings["chat.useHooks"] == false && policy["ChatHooks"] != true:
		return &edit.Obstacle{Cause: path + " sets chat.useHooks to false.", Remedy: "Remove that setting."}
	case settings.Get("chat.hookFilesLocations", "~/"+hookFolder) == false:
		return &edit.Obstacle{
			Cause:  path + " switches ~/" + hookFolder + " off in chat.hookFilesLocations.",
			Remedy: "Remove that entry.",
		}
	}
	return err
}
