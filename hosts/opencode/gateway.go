package opencode

import "halofy-agent/hosts"

// PinObstacle is always nil: the plugin takes over each request as it leaves, whatever the settings.
func (Host) PinObstacle(hosts.Target) error { return nil }

// Pinning describes a pinned OpenCode.
func (Host) Pinning(hosts.Target, hosts.Env) hosts.Pinning {
	return hosts.Pinning{
		SessionHeader: "Halofy-Session", AgentHeader: "Halofy-Agent",
		Effects: []string{"Only providers among the gateway's upstreams can be used."},
	}
}
