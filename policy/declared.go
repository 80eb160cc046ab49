package policy

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

// declared describes what the host's adapter declares. An unknown host can do nothing.
func (f *facts) declared(o object) {
	var spec hosts.Spec
	if host, known := all.Named(f.Host.Name); known {
		spec = host.Spec()
	}
	evidence := spec.Evidence()
	for _, mode := range spec.Modes {
		if mode.Name == f.Host.Mode {
			evidence = mode.Evidence
		}
	}
	o.text("evidence", string(evidence))
	o.nest("can", func(o object) {
		o.flag("block_prompt", spec.Can.BlockPrompt)
		o.flag("deny_tool", spec.Can.DenyTool)
		o.flag("stop_turn", spec.Can.StopTurn)
		o.flag("warn", spec.Can.Warn)
		o.flag("failures", spec.Can.Failures)
		o.flag("subagents", spec.Can.Subagents)
	})
}
