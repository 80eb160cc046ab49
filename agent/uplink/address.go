package uplink

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"halofy-agent/protocol"
)

// Normalize returns the one spelling of a server's URL: scheme and host in lower
// case, a port only if it is not the default, and no final slash. Without a
// scheme it means HTTPS. Its errors repeat no part that could be a credential.
func Normalize(server string) (string, error) {
	u, ok := parseOrigin(server, "https")
	switch {
	case strings.TrimSpace(server) == "":
		return "", errors.New("no server is set; give its URL, such as https://halofy.example.com")
	case MaskTokens(server) != server:
		return "", errors.New("the server's URL holds an enrollment token; that belongs in enroll_token")
	case !ok || (u.Scheme != "https" && u.Scheme != "http"):
		return "", errors.New("the server's URL must be like https://halofy.example.com:8443, with no path or query")
	case u.User != nil:
		return "", errors.New("the server's URL holds a name or password; remove it, for requests are signed")
	}

	host := strings.ToLower(u.Hostname())
	if ip := net.ParseIP(host); ip != nil {
		host = ip.String()
	}
	if u.Scheme == "http" && !protocol.Loopback(host) {
		return "", fmt.Errorf("the server %s is not on this device, so its URL must begin with https://", host)
	}
	port := strings.TrimLeft(u.Port(), "0")
	if port == map[string]string{"http": "80", "https": "443"}[u.Scheme] {
		port = ""
	}
	origin := url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(net.JoinHostPort(host, port), ":")}
	return origin.String(), nil
}

func parseProxy(proxy string) (*url.URL, error) {
	u, ok := parseOrigin(proxy, "http")
	if !ok || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return nil, errors.New("proxy must be like http://name:password@proxy.example.com:3128, " +
			"with any special character in the name or password percent-encoded")
	}
	return u, nil
}

// parseOrigin accepts a URL with nothing after its host. It drops the parser's
// error, which would quote the URL.
func parseOrigin(text, scheme string) (*url.URL, bool) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = scheme + "://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, false
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	return u, u.Port() == "" || (err == nil && port > 0)
}

const tokenPrefix = "halofy_enroll_"

// MaskTokens hides the enrollment tokens in a text. People paste them in the wrong place.
func MaskTokens(text string) string {
	if !strings.Contains(strings.ToLower(text), tokenPrefix) { // the service asks every few seconds
		return text
	}
	return regexp.MustCompile(`(?i)`+tokenPrefix+`\w{12,}`).ReplaceAllString(text, "********")
}
