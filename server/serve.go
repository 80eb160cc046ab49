package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// shutdownGrace is how long requests under way get to finish.
const shutdownGrace = 10 * time.Second

// maxHeaders is the limit of a request's address and headers together.
const maxHeaders = 32 << 10

type options struct {
	Config
	listen, metricsListen string
	certFile, keyFile     string
	drain                 time.Duration
}

// Command returns the command line of halofy-server.
func Command() *cobra.Command {
	var o options
	serve := &cobra.Command{
		Use:   "serve --data DIR",
		Short: "Run the server until it is interrupted",
		Long: "Run the server until it is interrupted.\n\n" +
			"The first start writes DIR/admin.token, for halofyctl, and DIR/master.key, which\n" +
			"encrypts the archive. Back up the master key: nothing can be read without it.",
		Example: `  halofy-server serve --data ./data
  halofy-server serve --data /var/lib/halofy-server --organization "Acme" --listen :443 \
    --url https://halofy.example.com --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if o.Dir == "" {
				return command.Usage("--data is required: name a folder for the server's state")
			}
			o.Log = slog.New(slog.NewTextHandler(c.ErrOrStderr(), nil))
			return o.serve(c.Context(), c.OutOrStdout())
		},
	}
	flags := serve.Flags()
	flags.StringVar(&o.Dir, "data", "", "the `DIR` for the master key, the admin token and the SQLite database")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8787", "the `ADDRESS` to listen on; port 0 takes a free one")
	flags.StringVar(&o.URL, "url", "", "the `URL` that devices and browsers use (default: from --listen)")
	flags.StringVar(&o.Database, "database", "", "a postgres:// `URL`, to use in place of SQLite")
	flags.StringVar(&o.Organization, "organization", "your organization", "the `NAME` on consent screens")
	flags.StringVar(&o.TimeZone, "time-zone", "",
		"the `ZONE` of budgets and usage by day, such as Europe/Berlin (default: the last one given, or UTC)")
	flags.StringVar(&o.certFile, "tls-cert", "", "serve TLS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&o.keyFile, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.BoolVar(&o.BehindProxy, "behind-proxy", false, "take callers' addresses from X-Forwarded-For")
	flags.StringVar(&o.metricsListen, "metrics-listen", "",
		"answer Prometheus at /metrics on this private `ADDRESS`, such as 127.0.0.1:9787")
	flags.DurationVar(&o.drain, "drain", 0, "when told to stop, fail /readyz and go on serving for this `DURATION` first")
	o.SSO.AddFlags(flags)
	serve.MarkFlagsRequiredTogether("tls-cert", "tls-key")

	root := &cobra.Command{
		Use:     "halofy-server",
		Version: protocol.Version,
		Short:   "The server that devices sign in to, report to and take their policy from",
		Example: "  halofy-server serve --data ./data",
	}
	root.AddCommand(append(transferCommands(), serve)...)
	return root
}

func (o *options) serve(ctx context.Context, stdout io.Writer) error {
	web := &http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute, // for the largest upload on a slow line
		WriteTimeout:      10 * time.Minute,
		IdleTimeout:       2 * protocol.MaxWait,
		MaxHeaderBytes:    maxHeaders,
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	scheme, serve := "http://", web.Serve
	if o.certFile != "" {
		certificate, err := o.certificate()
		if err != nil {
			return fmt.Errorf("loading the certificate: %w; check --tls-cert and --tls-key", err)
		}
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}}
		scheme, serve = "https://", func(l net.Listener) error { return web.ServeTLS(l, "", "") }
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	bound := scheme + listener.Addr().String()
	if o.URL, err = o.publicURL(scheme, listener.Addr().(*net.TCPAddr)); err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(o.drain, stop) })()
	server, err := New(running, o.Config)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, server.Leave)()
	if o.metricsListen != "" {
		closeMetrics, err := o.serveMetrics(server)
		if err != nil {
			return errors.Join(err, server.Close())
		}
		defer closeMetrics()
	}
	web.Handler = server
	o.Log.Info("listening", "on", bound, "url", o.URL, "version", protocol.Version)
	fmt.Fprintln(stdout, "listening on", bound)

	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	select {
	case err = <-failed:
	case <-running.Done():
		o.Log.Info("shutting down")
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if web.Shutdown(grace) != nil {
			err = web.Close() // devices send again whatever was not acknowledged
		}
	}
	return errors.Join(err, server.Close())
}

func (o *options) certificate() (tls.Certificate, error) {
	chain, err := input.Text(o.certFile, input.MaxCertificates)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := input.Text(o.keyFile, input.MaxCertificates) // one file may hold both
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(chain, key)
}

func (o *options) serveMetrics(server *Server) (stop func(), err error) {
	listener, err := net.Listen("tcp", o.metricsListen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --metrics-listen", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", server.Metrics())
	web := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: maxHeaders}
	o.Log.Info("serving metrics", "at", "http://"+listener.Addr().String()+"/metrics")
	go func() { _ = web.Serve(listener) }() // it returns when it is closed
	return func() { _ = web.Close() }, nil
}

// publicURL returns the address to put in links.
func (o *options) publicURL(scheme string, bound *net.TCPAddr) (string, error) {
	if o.URL != "" {
		return admin.ServerURL(o.URL)
	}
	host, _, _ := net.SplitHostPort(o.listen) // it has been listened on, so it splits
	if bound.IP.IsUnspecified() {
		host = "localhost"
		o.Log.Warn("links will work only on this computer; give the public address with --url")
	}
	return admin.ServerURL(scheme + net.JoinHostPort(host, fmt.Sprint(bound.Port)))
}
