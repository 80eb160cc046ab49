// Package provider runs oidc-provider from npm, a certified OpenID provider, for specs.
//
// The server must know the provider's address, and the provider the server's, so it
// takes two steps: Start, start the server with Args, then Admit. Its sign-in page has
// the fields "login" (an email address) and "password" (any), and a page of consent
// follows. Each has one submit button.
package provider

import (
	"bufio"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed provider.mjs
var program []byte

const clientID = "halofy"

// Provider is a running oidc-provider.
type Provider struct {
	Issuer string

	dir, secret string
	process     *exec.Cmd
	stdin       io.WriteCloser
	stdout      *bufio.Scanner
}

// Start runs the provider from the tools folder, with its files in dir.
func Start(tools, dir string) (*Provider, error) {
	p := &Provider{dir: dir, secret: rand.Text()}
	script := filepath.Join(dir, "provider.mjs")
	log, err := os.Create(filepath.Join(dir, "provider.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.process = exec.Command(filepath.Join(tools, "node", "bin", "node"), script, filepath.Join(tools, "hosts"))
	p.process.Env, p.process.Stderr = []string{}, log
	stdin, inErr := p.process.StdinPipe()
	stdout, outErr := p.process.StdoutPipe()
	if err := errors.Join(inErr, outErr, os.WriteFile(script, program, 0o600),
		os.WriteFile(p.secretFile(), []byte(p.secret+"\n"), 0o600)); err != nil {
		return nil, err
	}
	if err := p.process.Start(); err != nil {
		return nil, err
	}
	p.stdin, p.stdout = stdin, bufio.NewScanner(stdout)
	if p.Issuer, err = p.await("http://"); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

// Args are the flags with which halofy-server trusts the provider for addresses at example.com.
func (p *Provider) Args() []string {
	return []string{
		"--oidc-issuer", p.Issuer, "--oidc-client-id", clientID, "--oidc-client-secret-file", p.secretFile(),
		"--oidc-domain", "example.com",
	}
}

// Admit registers the server as a client, and gives people their groups by email address.
func (p *Provider) Admit(serverURL string, groups map[string][]string) error {
	if groups == nil {
		groups = map[string][]string{}
	}
	if err := json.NewEncoder(p.stdin).Encode(map[string]any{"groups": groups, "client": map[string]any{
		"client_id": clientID, "client_secret": p.secret, "redirect_uris": []string{serverURL + "/signin/callback"},
	}}); err != nil {
		return err
	}
	_, err := p.await("ready")
	return err
}

// Stop ends the provider.
func (p *Provider) Stop() error { return errors.Join(p.stdin.Close(), p.process.Wait()) }

func (p *Provider) secretFile() string { return filepath.Join(p.dir, "client.secret") }

// await returns the next line of output that has a prefix.
func (p *Provider) await(prefix string) (string, error) {
	for p.stdout.Scan() {
		if strings.HasPrefix(p.stdout.Text(), prefix) {
			return p.stdout.Text(), nil
		}
	}
	log, _ := os.ReadFile(filepath.Join(p.dir, "provider.log"))
	return "", fmt.Errorf("oidc-provider ended (\"make test-native\" installs it): %s", log)
}
