package ctl

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
)

const waitInterval = 100 * time.Millisecond

func (s *settings) wait() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait",
		Short: "Wait until the server is ready",
		Long:  "Return once the server answers. It has written admin.token by then. This needs no token.",
		Example: "  halofy-server serve --data ./data &\n" +
			"  halofyctl wait && export HALOFY_TOKEN=$(cat data/admin.token)",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if timeout <= 0 {
				return command.Usage("--timeout takes a length of time, such as 30s")
			}
			saved, _ := s.savedLogin() // only for its address
			c, err := s.dial(cmd, saved, "")
			if err != nil {
				return err
			}
			if err := c.awaitReady(timeout); err != nil {
				return fmt.Errorf("%s was not ready within %s: %w; see the server's log, and check the address",
					c.server, timeout, err)
			}
			return c.report(map[string]any{"server": c.server, "ready": true}, "%s is ready.", c.server)
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 30*time.Second, "give up after this long")
	return cmd
}

// awaitReady returns what was last wrong, if the time runs out.
func (c *client) awaitReady(timeout time.Duration) (last error) {
	ctx, cancel := context.WithTimeout(c.ctx, timeout)
	defer cancel()
	for {
		response, err := c.http.R().SetContext(ctx).Get(c.server + "/readyz")
		switch {
		case err == nil && response.IsSuccess():
			return nil
		case err == nil:
			last = fmt.Errorf("it answered %q", response.Status())
		case last == nil || ctx.Err() == nil:
			last = err
		}
		select {
		case <-ctx.Done():
			return last
		case <-time.After(waitInterval):
		}
	}
}
