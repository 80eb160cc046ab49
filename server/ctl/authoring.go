package ctl

import "github.com/spf13/cobra"

func (s *settings) policyAuthoring() []*cobra.Command { return nil }
