package hosts

// PinSetup is the state of a target's pin, for doctor.
type PinSetup struct {
	Setup
	PortOpen bool     `json:"port_open,omitempty"` // which keeps a Trusting host unpinned
	Effects  []string `json:"effects,omitempty"`
	Proxied  bool     `json:"proxied,omitempty"`
}

// CheckPin tells the state of the pin in a target whose hooks have the given state.
// It is nil if there is to be no pin.
func CheckPin(host Host, target Target, env Env, hooks Setup) *PinSetup {
	pinnable, is := host.(Pinnable)
	if !is || !target.Gateway.On() {
		return nil
	}
	p := pinnable.Pinning(target, env)
	if err := pinnable.PinObstacle(target); err != nil {
		return &PinSetup{Setup: setupOf(err), PortOpen: p.Trusting && !target.Gateway.Reserved}
	}
	return &PinSetup{Setup: hooks, Effects: p.Effects, Proxied: p.Proxied}
}
