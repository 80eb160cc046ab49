package companion

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/shirou/gopsutil/v3/process"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts/all"
)

// EndAll ends the companions and invitations of a service, as far as this account may.
func EndAll(ctx context.Context, place ipc.Place) {
	processes, _ := process.ProcessesWithContext(ctx)
	for _, p := range processes {
		if name, _ := p.NameWithContext(ctx); name != filepath.Base(ipc.Sibling("halofy-agent")) {
			continue
		}
		args, _ := p.CmdlineSliceWithContext(ctx)
		ours := slices.Contains(args, place.Home) || place.Managed() && !slices.Contains(args, "--home")
		if ours && (slices.Contains(args, "companion") || slices.Contains(args, "invite")) {
			_ = p.KillWithContext(ctx) // all that one writes is atomic
		}
	}
}

// Leave takes the account's own hooks and content out, and deletes its folder unless events
// are still waiting there, or it has the only copy of something that the person wrote.
func (c *Companion) Leave() error {
	own := c.service.Place.Own()
	if _, err := os.Stat(own); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	edited := c.Withdraw(context.Background(), all.Names()) // what someone has edited stays, and keeps no hook in place
	for _, host := range all.Hosts() {
		if err := c.Adapters.Uninstall(host); err != nil {
			return err
		}
	}
	if edited != nil {
		return edited
	}
	if waiting, _ := filepath.Glob(filepath.Join(own, "spool", "*", "*")); len(waiting) > 0 || c.service.Place.Held() {
		return nil
	}
	if _, err := os.Stat(c.Adapters.Ledger().Edits()); err == nil {
		return nil
	}
	err := os.RemoveAll(own)
	_ = os.Remove(filepath.Dir(own)) // only if that is empty now
	return err
}
