package footprint_test

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"halofy-agent/policy/footprint"
	"halofy-agent/protocol/event"
)

// Where a URL's host is told, it is the one that the standard library would connect to.
func FuzzSplitURL(f *testing.F) {
	for _, seed := range []string{
		"HTTPS://a:b@Example.com.:8443/x?y", `http://a.example.com\@b.example.com`, "http://[::1]/%zz", "a/b://c",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		scheme, host := footprint.SplitURL(address)
		u, err := url.Parse(address)
		if err != nil || u.Scheme == "" || u.Host == "" || address != strings.TrimSpace(address) ||
			strings.ContainsAny(address, `\$`) {
			return
		}
		if want := strings.TrimSuffix(strings.ToLower(u.Hostname()), "."); scheme != u.Scheme || host != want {
			t.Fatalf("it gives %q and %q, not %q and %q", scheme, host, u.Scheme, want)
		}
	})
}

// Every path that rules are shown is absolute and clean, so that none can be spelt around them.
func FuzzPaths(f *testing.F) {
	f.Add("~/../bo/./.ssh//id", "cd ../a && cat $HOME/b > ~+/c --file=d/../e")
	f.Add("file:///etc/%2e%2e/x", "")
	f.Fuzz(func(t *testing.T, name, script string) {
		call := &event.Call{Kind: event.Shell, Paths: []string{name}, Script: script}
		for _, found := range footprint.Paths(call, "/home/ada/project", "/home/ada") {
			if !path.IsAbs(found) || path.Clean(found) != found {
				t.Fatalf("it gives %q", found)
			}
		}
	})
}
