package ipc

const machineSocket = "/run/halofy/agent.sock"

func machineState() string { return "/var/lib/halofy" }

func accountState() string { return homePath(".local", "state", "halofy") }
