//go:build unix

package claudecode

import "halofy-agent/hosts"

func registrySource(hosts.Target) (source, error) { return source{}, nil }
