package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
	"halofy-agent/agent/exclude"
	"halofy-agent/protocol/command"
)

func (a *app) exclude() *cobra.Command {
	var undo, list bool
	cmd := &cobra.Command{
		Use:   "exclude [DIR]",
		Short: "Keep a folder's content out of what is shared",
		Long: "Conversations in the folder, and tools that touch it from elsewhere, are shared without their content:\n" +
			"only times, tool names and token counts go. What is still waiting is dropped. The folder's name stays on\n" +
			"this device, and your organization's rules still apply. Without a folder, list those that are excluded.",
		Example: "  halofy-agent exclude ~/side\n  halofy-agent exclude\n  halofy-agent exclude --undo ~/side",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) (err error) {
			change := control.Excluding{Undo: undo}
			switch {
			case len(args) == 0 && undo, len(args) == 1 && args[0] == "":
				return command.Usage("name a folder")
			case len(args) == 1 && list:
				return command.Usage("--list takes no folder")
			case len(args) == 1:
				if change.Folder, err = exclude.Locate(args[0]); err != nil {
					return err
				}
			}
			folders, err := a.changeExclusions(ctx, change)
			switch {
			case err != nil:
			case a.json:
				err = command.JSON(a.cmd.OutOrStdout(), folders)
			case undo:
				a.showUndone(change.Folder, folders)
			case len(args) == 1:
				a.say("Excluded %s. Its content is not shared from now on; what was sent before stays.", change.Folder.Path)
			default:
				a.showExclusions(folders)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "share the folder again, from now on")
	cmd.Flags().BoolVar(&list, "list", false, "list the excluded folders, which is the default")
	cmd.Flags().BoolVar(&a.json, "json", false, "print the excluded folders as JSON")
	return cmd
}

func (a *app) changeExclusions(ctx context.Context, change control.Excluding) ([]control.Exclusion, error) {
	if change.Folder.Path == "" || change.Undo {
		return control.Exclude.Call(ctx, a.service, change)
	}
	// A slip in the name would leave the real folder shared.
	if info, err := os.Stat(change.Folder.Path); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder that you can open; check the name, or make it first", change.Folder.Path)
	}
	_ = a.companion.HandOver(ctx) // what waits there is to be dropped too; if the service is down, the call says so
	folders, err := control.Exclude.Call(ctx, a.service, change)
	return folders, a.holdIfDown(err)
}

func (a *app) showUndone(folder exclude.Folder, left []control.Exclusion) {
	for _, other := range left {
		if other.Holds(folder.Path) {
			a.say("Undone, but %s is still within the excluded %s.", folder.Path, other.Path)
			return
		}
	}
	a.say("%s is shared again from now on. Nothing from while it was excluded will be sent.", folder.Path)
}

func (a *app) showExclusions(folders []control.Exclusion) {
	if len(folders) == 0 {
		a.say("No folder is excluded. `halofy-agent exclude DIR` keeps one out.")
	}
	for _, folder := range folders {
		if folder.Honoured {
			a.say("%s", folder.Path)
		} else {
			a.say("%s  (shared all the same: your organization's policy forbids excluding it)", folder.Path)
		}
	}
}
