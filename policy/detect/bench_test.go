package detect_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"halofy-agent/policy/detect"
)

func megabyte(text string) string { return strings.Repeat(text, 1<<20/len(text)+1)[:1<<20] }

// source is real code that is thick with keywords: Go's HTTP and TLS packages.
func source(b *testing.B) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Skip("Go's source is not at hand:", err)
	}
	var all strings.Builder
	for _, pattern := range []string{"crypto/tls/handshake_[cs]*r.go", "net/http/*.go"} {
		names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", pattern))
		for _, name := range names {
			text, _ := os.ReadFile(name)
			all.Write(text)
		}
	}
	return megabyte(all.String())
}

func BenchmarkText(b *testing.B) {
	var log strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&log, "12:00:07 INFO GET https://example.com/api/v1/items/%d auth=ok key=item-%d status=200\n", i, i)
	}
	texts := map[string]string{"source": source(b), "log": megabyte(log.String())}
	for _, hostile := range []string{
		"key=" + newMaker().matching(`[A-Za-z0-9]{20}`) + " ",
		"key", "key=1", "password=", "password=$a", `password="`, "curl ", "mysql", "://", "://a:b", "ey-", `\`,
		"-----BEGIN PRIVATE" + " KEY-----", "cookie:a=", "bearer ", "authorization:", "password is ", "kind: Secret\n",
		"q~ facebook 1", "sk-", "1 ", "4111 ", "123-", "+1 ", "a@", "a@b.com ", "tel ", "tel,a\n", "ssn 1",
	} {
		texts["only "+hostile] = megabyte(hostile)
	}
	for name, text := range texts {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				detector.Text(text)
			}
		})
	}
}

func BenchmarkJSON(b *testing.B) {
	for name, text := range map[string]string{
		"1KB":          strings.Repeat("go test ./server/store/... -run TestOpen -count=1 && echo \"done\"\n", 14),
		"1KB keywords": strings.Repeat("grep -rn \"api key\" src/auth && token=$(get_token --key name) make test\n", 13),
		"1MB source":   source(b),
		"1MB contacts": megabyte("id,name,email,phone,created\n" +
			strings.Repeat("7,Ada Byron,ada.byron@corp-7.com,020 7946 0007,2026-03-01T10:00:00Z\n", 15)),
	} {
		raw, _ := json.Marshal(map[string]any{"command": text, "description": "Run the tests", "timeout": 120000})
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				detector.JSON(raw)
			}
		})
	}
}

func BenchmarkPatterns(b *testing.B) {
	own, _ := detect.Compile(map[string]string{
		"employee": `\bEMP-\d{6}\b`, "case": `\b[A-Z]{2,4}-\d{4}-\d{5}\b`, "project": `(?i)\bproject (falcon|heron)\b`,
	})
	text := source(b)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		detector.With(own).Find(text)
	}
}

func BenchmarkFirstUse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		detect.New().Find("ls")
	}
}
