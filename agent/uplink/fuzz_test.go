package uplink_test

import (
	"net"
	"net/url"
	"testing"

	"halofy-agent/agent/uplink"
)

// A server has one spelling, which has nothing but its origin, and is HTTPS unless it is on this device.
func FuzzNormalize(f *testing.F) {
	for _, seed := range []string{
		"Halofy.Example.com:0443/", "http://[::1]:80", "http://localhost.example.com", "https://a:b@example.com",
		"[::ffff:7f00:1]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		server, err := uplink.Normalize(text)
		if err != nil {
			return
		}
		if again, err := uplink.Normalize(server); again != server {
			t.Fatalf("%q becomes %q, %v", server, again, err)
		}
		u, err := url.Parse(server)
		if err != nil || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" ||
			u.Scheme != "https" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
			t.Fatalf("it gives %q, %v", server, err)
		}
	})
}
