package ctl

import "github.com/spf13/cobra"

func (s *settings) deployCommands() []*cobra.Command { return nil }
