package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"halofy-agent/agent/gateway/wire"
	"halofy-agent/agent/uplink"
)

// destinationHeader is where a plugin says which URL its host meant to call.
const destinationHeader = "Halofy-Destination"

// Upstreams has the only base URLs that requests are forwarded to, by name.
type Upstreams map[string]string

// providers are the vendors' own endpoints. A ChatGPT plan has one apart from OpenAI's API.
func providers() Upstreams {
	return Upstreams{
		"anthropic": "https://api.anthropic.com",
		"openai":    "https://api.openai.com/v1",
		"chatgpt":   "https://chatgpt.com/backend-api/codex",
		"gemini":    "https://generativelanguage.googleapis.com",
	}
}

// Configure returns the vendors' endpoints with a company's own in their place, and beside them.
func Configure(own map[string]string) (Upstreams, error) {
	all := providers()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		u, err := url.Parse(strings.TrimSpace(own[name]))
		if err != nil || u.User != nil || u.RawQuery != "" {
			return nil, fmt.Errorf("the upstream %q must be a URL with no name, password or query", name)
		}
		origin, err := uplink.Normalize(u.Scheme + "://" + u.Host)
		if err != nil {
			return nil, fmt.Errorf("the upstream %q must begin with https://, unless it is on this device", name)
		}
		all[name] = origin + strings.TrimRight(u.Path, "/")
	}
	if own["openai"] != "" && own["chatgpt"] == "" {
		all["chatgpt"] = all["openai"]
	}
	return all, nil
}

// resolve returns the upstream that a request is for, and its path below that.
// A pinned host names the upstream, and a plugin the URL that its host would have called.
func (all Upstreams) resolve(name, below string, header http.Header) (provider, rest string, err error) {
	if name == "openai" && header.Get("Chatgpt-Account-Id") != "" {
		name = "chatgpt"
	}
	if name != "" {
		if all[name] == "" {
			return "", "", errors.New("it has no upstream of that name")
		}
		return name, below, nil
	}
	meant, longest := header.Get(destinationHeader), 0
	for _, known := range []Upstreams{all, providers()} {
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(known))) { // openai before chatgpt
			if below, is := strings.CutPrefix(meant, known[name]+"/"); is && len(known[name]) > longest {
				provider, rest, longest = name, "/"+below, len(known[name])
			}
		}
	}
	if base := baseOf(meant); provider == "" || len(base) > longest {
		where, _ := url.Parse(meant)
		return "", "", fmt.Errorf("%.200s is not among its upstreams. Choose another provider, or ask an administrator "+
			"to add this one in halofy.privacy", cmp.Or(base, cmp.Or(where, &url.URL{}).Host))
	}
	return provider, rest, nil
}

// baseOf returns the shortest upstream that would carry a request for a URL, or "" if none would.
func baseOf(meant string) string {
	const origin, longestRoute = 3, 3 // in words between slashes
	words := strings.Split(meant, "/")
	for i := max(origin, len(words)-longestRoute); i < len(words); i++ {
		if _, known := wire.Find(http.MethodPost, "/"+strings.Join(words[i:], "/")); known {
			return strings.Join(words[:i], "/")
		}
	}
	return ""
}

// target joins a base URL and a path. Some clients count an API's version to the
// one and some to the other, so an upstream may be written either way.
func (all Upstreams) target(provider, rest string) *url.URL {
	u, _ := url.Parse(all[provider]) // Configure has checked it
	version, _ := wire.CutVersion(rest)
	if own, _ := wire.CutVersion("/" + path.Base(u.Path) + "/"); own != "" && version != "" {
		u.Path = strings.TrimSuffix(u.Path, own)
	} else if u.Path == "" && version == "" && (provider == "openai" || provider == "chatgpt") {
		u.Path = "/v1"
	}
	u.Path += rest
	return u
}
