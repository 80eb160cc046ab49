package account

import (
	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/mcp"
)

type (
	announced = mcp.Announced
	pinned    struct{ gateway.Sessions }
)

func (p *pinned) hear(hook *gate.Hook) bool { return p.Hear(hook) }

func (p *pinned) find(call gateway.Call) gate.Request { return p.Find(call) }
