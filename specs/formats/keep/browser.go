//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"regexp"

	"github.com/onsi/gomega/gbytes"

	"halofy-agent/specs/rig"
)

// browser keeps cookies, and the token that a page gives its forms.
type browser struct {
	http.Client
	csrf string
}

func newBrowser() *browser { return &browser{Client: http.Client{Jar: must(cookiejar.New(nil))}} }

func (b *browser) open(link string) { b.read(b.Get(link)) }

func (b *browser) submit(link string, form url.Values) {
	b.open(link)
	form.Set("csrf", b.csrf)
	b.read(b.PostForm(link, form))
}

func (b *browser) read(response *http.Response, err error) {
	check(err)
	defer response.Body.Close()
	page := must(io.ReadAll(response.Body))
	if token := regexp.MustCompile(`name="csrf" value="([^"]+)"`).FindSubmatch(page); token != nil {
		b.csrf = string(token[1])
	}
}

// startUntil starts a command, and returns a pattern's groups once it has printed a match.
func startUntil(cmd *exec.Cmd, pattern string) (match []string) {
	said := gbytes.NewBuffer()
	cmd.Stdout, cmd.Stderr = said, said
	check(cmd.Start())
	await(cmd.String(), func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(string(said.Contents()))
		return match != nil
	})
	return match
}

// abandon runs a command of halofy-agent up to where it waits for a browser.
func abandon(device *rig.Device, args ...string) {
	cmd := exec.Command(device.Programs.Path("halofy-agent"), args...)
	cmd.Env = device.Env()
	startUntil(cmd, `http://\S+/\w`)
	check(cmd.Process.Kill())
	_ = cmd.Wait()
}
