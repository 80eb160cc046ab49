package ctl

import "github.com/spf13/cobra"

func (s *settings) exceptionCommands() []*cobra.Command { return nil }
