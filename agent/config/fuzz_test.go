package config_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"howett.net/plist"

	"halofy-agent/agent/config"
)

const fuzzedToken = "halofy_enroll_" + "UNMISTAKABLE0123456789"

func readAs[S config.Source](t *testing.T, source func(path string) S, path, text string) (config.Settings, error) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := source(path).Read()
	if err != nil && strings.Contains(err.Error(), fuzzedToken) {
		t.Fatalf("the error shows the token: %v", err)
	}
	return settings, err
}

// No error shows the token, and a byte-order mark changes nothing.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"server: a.example.com\r\nenroll_token: @\r\n", "@: x\n", "server: [@\n", "? @\n", "- @",
	} {
		f.Add(seed)
	}
	file := func(path string) config.File { return config.File(path) }
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(strings.TrimLeft(strings.ToValidUTF8(text, ""), "\ufeff"), "@", fuzzedToken)
		path := filepath.Join(t.TempDir(), "agent.yaml")
		plain, err := readAs(t, file, path, text)
		marked, markedErr := readAs(t, file, path, "\ufeff"+text)
		if (err == nil) != (markedErr == nil) || !maps.Equal(plain, marked) {
			t.Fatalf("%v, %v; with the mark %v, %v", plain, err, marked, markedErr)
		}
	})
}

// No error shows the token, and a profile that is refused gives no settings.
func FuzzProfile(f *testing.F) {
	f.Add(`<plist><dict><key>enroll_token</key><string>@</string><key>PayloadUUID</key><true/></dict></plist>`)
	f.Add(`{"@" = (1);}`)
	binary, _ := plist.Marshal(map[string]string{"server": "a.example.com"}, plist.BinaryFormat)
	f.Add(string(binary))
	profile := func(path string) config.Profile { return config.Profile(path) }
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "agent.plist")
		settings, err := readAs(t, profile, path, strings.ReplaceAll(text, "@", fuzzedToken))
		if err != nil && len(settings) > 0 {
			t.Fatalf("%v, beside %v", settings, err)
		}
	})
}
