package ctl

import "halofy-agent/protocol/command"

func appendInert(out, text []byte) []byte { return command.AppendInert(out, text) }
