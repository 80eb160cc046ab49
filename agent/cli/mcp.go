package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/mcp"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/command"
)

func (a *app) mcp() *cobra.Command {
	var host string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the memory tools to a coding agent, over MCP on stdio",
		Long: "Coding agents start this themselves once you have consented to `delivery` and `tools`.\n" +
			"It holds no credential: the service signs each call with this account's key.",
		Example: "  halofy-agent mcp --host claude-code",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkHost(host); err != nil {
				return err
			}
			folder, _ := os.Getwd() // if it is gone, the hook before each call still tells the project
			return mcp.Proxy{Service: a.service, Host: host, Folder: folder}.Serve(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&host, "host", "", "the `HOST` that starts it; leave it out for any other client")
	return cmd
}

func checkHost(name string) error {
	if _, known := all.Named(name); name != "" && !known {
		return command.Usage("%q is not a host; they are %s", name, strings.Join(all.Names(), ", "))
	}
	return nil
}
