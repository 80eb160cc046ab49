package edit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"howett.net/plist"

	"halofy-agent/hosts/edit"
)

// Whatever has become of the ledger, entries can still be applied and removed, unless a later release wrote it.
func FuzzLedger(f *testing.F) {
	f.Add(`{"version":1,"owners":{"us":""},"files":{"@":{"format":"json",` +
		`"scaffolds":[{"key":["hooks"],"pad":" "}],"claims":[` +
		`{"owner":"us","key":["model"],"digest":"a","was":"1"},` +
		`{"owner":"us","key":["hooks","Stop"],"list":{"inner":"hooks","field":"command","mark":"/ours$"}}]}}}`)
	f.Add(`{"version":1,"owners":{},"fi`)
	f.Add(`{"version":2}`)
	f.Fuzz(func(t *testing.T, book string) {
		// A record of any other path would have the ledger edit that.
		var named struct {
			Files   map[string]any
			Folders []any
		}
		_ = json.Unmarshal([]byte(book), &named)
		if delete(named.Files, "@"); len(named.Files)+len(named.Folders) > 0 {
			return
		}
		dir := t.TempDir()
		file := edit.File{Path: filepath.Join(dir, "settings"), Format: edit.JSON}
		file.Entries = []edit.Entry{hook("Stop", "/ours")}
		quoted, _ := json.Marshal(file.Path)
		if err := errors.Join(os.WriteFile(file.Path, []byte(`{"model": "mine", "hooks": {"Stop": []}}`), 0o600),
			os.Chtimes(file.Path, time.Time{}, time.Now().Add(-time.Hour)),
			os.WriteFile(filepath.Join(dir, "ledger.json"), []byte(strings.ReplaceAll(book, `"@"`, string(quoted))), 0o600),
		); err != nil {
			t.Fatal(err)
		}
		ledger := edit.NewLedger(dir)
		_, err := ledger.Apply(t.Context(), "us", "", file)
		err = errors.Join(err, ledger.Remove(t.Context(), "us"))
		text, _ := os.ReadFile(file.Path)
		if !json.Valid(text) || !bytes.Contains(text, []byte(`"mine"`)) ||
			err == nil && bytes.Contains(text, []byte("/ours")) {
			t.Fatalf("the file is %q, after %v", text, err)
		}
	})
}

// A property list is refused or read, and what was read is the same in the binary form.
func FuzzPropertyList(f *testing.F) {
	f.Add([]byte(`<plist><dict><key>CFBundleShortVersionString</key><string>1.2.3</string></dict></plist>`))
	binary, _ := plist.Marshal(map[string]any{"CFBundleShortVersionString": "1.2.3", "a": []any{1, "b"}},
		plist.BinaryFormat)
	f.Add(binary)
	f.Fuzz(func(t *testing.T, data []byte) {
		version := func(data []byte) (string, error) {
			name := filepath.Join(t.TempDir(), "Info.plist")
			if err := os.WriteFile(name, data, 0o600); err != nil {
				t.Fatal(err)
			}
			tree, err := edit.ReadPropertyList(name)
			text, _ := tree.Get("CFBundleShortVersionString").(string)
			return text, err
		}
		if first, err := version(data); err == nil && utf8.ValidString(first) {
			binary, _ := plist.Marshal(map[string]string{"CFBundleShortVersionString": first}, plist.BinaryFormat)
			if again, err := version(binary); again != first {
				t.Fatalf("%q became %q, %v", first, again, err)
			}
		}
	})
}
