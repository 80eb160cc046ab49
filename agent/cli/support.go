package cli

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/health"
	"halofy-agent/agent/service"
	"halofy-agent/agent/state"
	"halofy-agent/hosts"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
)

type diagnosticsReport struct {
	Installed string               `json:"installed_version"`
	Running   string               `json:"running_version"` // empty while the service is down
	System    string               `json:"system"`
	Policy    int64                `json:"policy"`
	Accounts  []accountDiagnostics `json:"accounts"`
}

type accountDiagnostics struct {
	Name    string            `json:"name"`
	Queue   *health.Queue     `json:"queue"` // null while the service is down
	Spooled int               `json:"spooled"`
	Hosts   map[string]string `json:"host_versions"`
	// Hooks has each host's state. Of several profiles, one that is not configured stands for all.
	Hooks  map[string]string `json:"hooks"`
	Shares []event.Category  `json:"shares"`
	Paused bool              `json:"paused"`
}

func diagnosticsOf(f health.Facts) diagnosticsReport {
	r := diagnosticsReport{
		Installed: protocol.Version, Running: f.Agent, System: runtime.GOOS + "/" + runtime.GOARCH, Policy: f.Link.Revision,
	}
	for _, account := range f.Accounts {
		versions := map[string]string{}
		for name, host := range account.Hosts {
			versions[name] = host.Version
		}
		hooks := map[string]string{}
		for _, in := range account.Installations {
			if !in.Ungoverned && (hooks[in.Host] == "" || in.Hooks.State != hosts.Configured) {
				hooks[in.Host] = string(in.Hooks.State)
			}
		}
		r.Accounts = append(r.Accounts, accountDiagnostics{
			Name: account.Name, Queue: account.Queue, Spooled: account.Spooled, Hosts: versions, Hooks: hooks,
			Shares: append([]event.Category{}, account.Consent.Categories...),
			Paused: account.Consent.Paused || account.Consent.Outdated,
		})
	}
	return r
}

func (a *app) diagnostics() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "diagnostics",
		Short:   "Show versions, what is shared and what is waiting, without using the network",
		Example: "  halofy-agent diagnostics --json",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			r := diagnosticsOf(a.gather(ctx, false))
			if a.json {
				return command.JSON(a.cmd.OutOrStdout(), r)
			}
			running := "the service is not running"
			if r.Running != "" {
				running = "the service is " + r.Running
			}
			a.say("halofy-agent %s on %s; %s, with policy revision %d", r.Installed, r.System, running, r.Policy)
			for _, account := range r.Accounts {
				a.showDiagnostics(account)
			}
			return nil
		}),
	})
}

func (a *app) showDiagnostics(account accountDiagnostics) {
	a.say("Account %s", account.Name)
	if account.Paused {
		a.say("  shares       %s; paused", consent.Format(account.Shares))
	} else {
		a.say("  shares       %s", consent.Format(account.Shares))
	}
	switch q := account.Queue; {
	case q == nil:
		a.say("  queue        unknown while the service is down")
	case q.Events == 0:
		a.say("  queue        empty")
	default:
		a.say("  queue        %s in %s bytes; the oldest was queued %s",
			health.Count(q.Events, "event"), humanize.Comma(q.Bytes), health.Ago(q.Oldest))
	}
	if account.Spooled > 0 {
		a.say("  spool        %s", health.Count(account.Spooled, "hook"))
	}
	for _, name := range slices.Sorted(maps.Keys(account.Hosts)) {
		a.say("  %-12s %s, hooks %s", name, cmp.Or(account.Hosts[name], "version unknown"),
			cmp.Or(account.Hooks[name], "unchecked"))
	}
}

// writeBundle writes a support archive. Nothing that goes into it holds a secret or
// content; it passes the detector all the same, since errors quote what they were given.
func (a *app) writeBundle(ctx context.Context, path string, facts health.Facts, report doctorReport) error {
	const maxLog = 1 << 20
	settings, unread := a.settings(ctx)
	files := map[string][]byte{}
	for name, value := range map[string]any{
		"doctor.json": report, "facts.json": facts, "diagnostics.json": diagnosticsOf(facts),
		"config.json": map[string]any{"settings": settings, "error": health.Text(unread)},
	} {
		var text bytes.Buffer
		if err := command.JSON(&text, value); err != nil {
			return err
		}
		files[name] = text.Bytes()
	}
	own, _ := os.ReadFile(state.Dir(a.place.State()).Private("service.log"))
	journal := service.Manager{Place: a.place}.Journal(ctx)
	for name, log := range map[string][]byte{"service.log": own, "journal.log": journal} {
		if len(log) > 0 {
			files[name] = log[max(0, len(log)-maxLog):]
		}
	}

	var packed bytes.Buffer
	archive, detector := zip.NewWriter(&packed), detect.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return err
		}
		redacted, _ := detector.JSON(files[name])
		_, _ = member.Write(redacted) // to memory
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = archive.Close()
	_, unwritten := packed.WriteTo(file)
	return errors.Join(err, unwritten, file.Close())
}
