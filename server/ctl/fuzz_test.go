package ctl

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A duration that is taken is the sum of its parts.
func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"7d", "1.5d", "1h30m", "12h1d", "1d12h", "0s", "-1h", "106752d", "0.000001d"} {
		f.Add(seed)
	}
	part := regexp.MustCompile(`([\d.]+)([^\d.]+)`)
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := parseDuration(text)
		if !ok {
			return
		}
		var want float64
		for _, match := range part.FindAllStringSubmatch(text, -1) {
			unit, err := time.ParseDuration("1" + match[2])
			if err != nil {
				unit = 24 * time.Hour
			}
			number, _ := strconv.ParseFloat(match[1], 64)
			want += number * unit.Seconds()
		}
		if got < time.Second || got.Seconds() < want*0.999 || got.Seconds() > want*1.001 {
			t.Fatalf("it gives %s, not %g s", got, want)
		}
	})
}

// A time that is taken reads back as itself in the form in which it is sent.
func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2027-01-31", "2027-01-31T09:00:00.5+05:30", "7d", "2027-02-30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if at, err := parseTime(text); err == nil && at.Year() > 1970 {
			if again, err := parseTime(at.Format(time.RFC3339Nano)); err != nil || !again.Equal(at) {
				t.Fatalf("%s reads back as %s, %v", at, again, err)
			}
		}
	})
}

// A file of headers reads the same as Windows saves it.
func FuzzHeaders(f *testing.F) {
	f.Add("Authorization: Bearer a:b\n\n X-Team :eng")
	f.Add("no colon\n")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) map[string]string {
			name := filepath.Join(t.TempDir(), "headers")
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			headers, _ := readHeaders(name)
			return headers
		}
		text = strings.TrimLeft(strings.ToValidUTF8(text, ""), "\ufeff")
		if plain, saved := read(text), read("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")); !maps.Equal(plain, saved) {
			t.Fatalf("%q, and from Windows %q", plain, saved)
		}
	})
}
