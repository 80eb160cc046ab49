package content

import "halofy-agent/hosts"

func resolve(path string) string { return hosts.RealPath(path) }
