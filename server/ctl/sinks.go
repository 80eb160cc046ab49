package ctl

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// sinkSetter returns the command that sets a kind of sink.
func (s *settings) sinkSetter(sink *admin.NewSink, short, example string, report func(*client, admin.Sink) error,
) *cobra.Command {
	var headersFile string
	cmd := s.leaf(sink.Kind+" NAME URL", short, example, func(c *client, args []string) (err error) {
		if sink.Name, sink.URL = args[0], args[1]; headersFile != "" {
			if sink.Headers, err = readHeaders(headersFile); err != nil {
				return fmt.Errorf("%w; check --headers-file", err)
			}
		}
		set, err := post[admin.Sink](c, "/sinks", sink)
		if err != nil {
			return err
		}
		return report(c, set)
	})
	cmd.Flags().StringVar(&headersFile, "headers-file", "", "send the headers in `FILE`, one on each line as Name: value")
	return cmd
}

// readHeaders takes them from a file, since a command line is no place for a secret.
func readHeaders(path string) (map[string]string, error) {
	file, err := input.Text(path, input.MaxSmall)
	headers := map[string]string{}
	for i, line := range strings.Split(string(file), "\n") {
		if name, value, ok := strings.Cut(line, ":"); ok {
			headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("line %d of %s is not written as Name: value", i+1, path)
		}
	}
	return headers, err
}

func (s *settings) sinksOTLP() *cobra.Command {
	sink := &admin.NewSink{Kind: admin.OTLP}
	cmd := s.sinkSetter(sink, "Send events and decisions to an OTLP/HTTP endpoint, or change where they go",
		"sinks otlp siem https://otel.example.com:4318 --headers-file headers.txt", func(c *client, set admin.Sink) error {
			return c.report(set, "Events go to %s, %s.", set.Origin, either(set.Content,
				"with their content, which retention and erasure cannot reach there", "without their content"))
		})
	cmd.Flags().BoolVar(&sink.Content, "content", false, "send content too; this is audited, and shown to each person")
	cmd.Flags().BoolVar(&sink.Archive, "archive", false, "start at the first event in the archive, not at the next")
	return cmd
}

func (s *settings) sinksWebhook() *cobra.Command {
	return s.sinkSetter(&admin.NewSink{Kind: admin.Webhook},
		"Send alerts about budgets, silent hooks and unreviewed versions, and print the secret that signs them",
		"sinks webhook on-call https://alerts.example.com/halofy", func(c *client, set admin.Sink) error {
			c.remark("Alerts go to %s. This secret verifies them, and is not shown again.", set.Origin)
			return c.report(set, "%s", set.Secret)
		})
}

func (s *settings) sinksList() *cobra.Command {
	return s.leaf("list", "Say where events and alerts go, and how that is going", "sinks list", listing[admin.Sink]{
		path:   "/sinks",
		header: []string{"NAME", "KIND", "TO", "CONTENT", "LAST DELIVERED", "WAITING SINCE", "LOST", "PROBLEM"},
		row: func(k admin.Sink) []string {
			return []string{
				k.Name, k.Kind, k.Origin, either(k.Content, "yes", "no"), when(k.Delivered),
				either(k.Waiting.IsZero(), "", when(k.Waiting)),
				either(k.Lost == 0, "0", fmt.Sprintf("%d, last %s", k.Lost, when(k.LastLost))), k.Problem,
			}
		},
		none: "Nothing is sent anywhere; see `halofyctl sinks otlp --help` and `halofyctl sinks webhook --help`.",
	}.run)
}

func (s *settings) sinksRemove() *cobra.Command {
	return s.leaf("remove NAME", "Stop sending to a sink, and forget how far it had come", "sinks remove siem",
		func(c *client, args []string) error {
			removed, err := post[admin.Sink](c, "/sinks/"+url.PathEscape(args[0])+"/remove", nil)
			if err != nil {
				return err
			}
			return c.report(removed, "Nothing more goes to %s.", removed.Origin)
		})
}
