package admin

import (
	"net/url"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/input"
)

// ServerURL checks the address of a server, and returns it with no final slash.
func ServerURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" ||
		u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return "", command.Usage("the server's address is not valid; write it as https://halofy.example.com, with no path")
	}
	if u.Scheme == "http" && !protocol.Loopback(u.Hostname()) {
		return "", command.Usage("http://%s would carry secrets unencrypted; use https, or a loopback address", u.Host)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}

// ReadToken returns a token that was copied out of a file, however an editor saved it.
func ReadToken(file []byte) string { return strings.TrimSpace(string(input.Decode(file))) }
