package ipc

const machineSocket = "/var/run/halofy/agent.sock"

func machineState() string { return "/Library/Application Support/Halofy" }

func accountState() string { return homePath("Library", "Application Support", "Halofy") }
