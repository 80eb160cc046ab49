package footprint_test

import (
	"net/url"
	"strings"
	"testing"

	"halofy-agent/policy/footprint"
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
