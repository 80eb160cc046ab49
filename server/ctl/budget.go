package ctl

import "github.com/spf13/cobra"

func (s *settings) spendCommands() []*cobra.Command { return nil }
