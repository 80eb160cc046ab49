package detect_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"halofy-agent/policy/detect"
)

// addTexts seeds a target with a text for each kind of reader. The @ stands for a token.
func addTexts(f *testing.F, wrap func(string) string) {
	token, word := "ghp_"+strings.Repeat("a1B2c3D4e5F6g7H8i9", 2), "Xk7"+"mQ2vLp9zRt4w"
	for _, seed := range []string{
		"export TOKEN=@\r\n", "password: §\nagain § here", `mysql -u root -p§ db; curl -H "Authorization: Bearer §§"`,
		"postgres://ada:§@db.example.com/x?api_key=§", "\x1b[31m@\x1b[0m", `{\"secret\":\"§\\n\"}`, "my password is §.",
		"-----BEGIN " + "PRIVATE KEY-----\n§§§§§\n-----END PRIVATE KEY-----",
		"name,ssn,phone\nAda,219-09-" + "9998,+44 20 7946 0123",
		"card 4539 1488 " + "0343 6467, IBAN DE89 3704 0044 " + "0532 0130 00, ada@example.org", "<password>§</password>",
	} {
		f.Add(wrap(strings.NewReplacer("=@", "="+token, "m@", "m"+token, "§", word).Replace(seed)))
	}
}

func asItIs(text string) string { return text }

// Findings are in order and inside the text, and a token that stands apart is found whatever else is there.
func FuzzFind(f *testing.F) {
	addTexts(f, asItIs)
	d, token := detect.New(), "ghp_"+strings.Repeat("z9Y8x7W6v5U4t3S2r1", 2)
	f.Fuzz(func(t *testing.T, text string) {
		text += "\n" + token + "\n" + text
		found, end := d.Find(text), 0
		for _, one := range found {
			if one.Start < end || one.End <= one.Start || one.End > len(text) {
				t.Fatalf("the findings are %+v", found)
			}
			end = one.End
		}
		redacted := string(detect.Redact(text, found))
		if strings.Contains(redacted, "\n"+token+"\n") || utf8.ValidString(text) && !utf8.ValidString(redacted) {
			t.Fatalf("it is redacted as %q", redacted)
		}
	})
}

// The sieves lose nothing that a search with every rule at every place finds.
func FuzzSieves(f *testing.F) {
	addTexts(f, asItIs)
	d, exhaustive := detect.New(), detect.Exhaustive()
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 2000 { // past that, effort may run out
			return
		}
		if got, want := d.Sieved(text), exhaustive(text); !slices.Equal(got, want) {
			t.Fatalf("it finds %+v, not %+v", got, want)
		}
	})
}

// A redacted document is still JSON, and one without findings is unchanged.
func FuzzJSON(f *testing.F) {
	addTexts(f, func(text string) string {
		document, _ := json.Marshal(map[string]any{"text": []string{text}, "password": 73915582, "n": nil})
		return string(document)
	})
	d := detect.New()
	f.Fuzz(func(t *testing.T, document string) {
		redacted, found := d.JSON([]byte(document))
		if json.Valid([]byte(document)) && !json.Valid(redacted) || found == 0 && string(redacted) != document {
			t.Fatalf("with %d findings it becomes %s", found, redacted)
		}
	})
}

// An administrator's pattern finds in a line what the standard library finds.
func FuzzPatterns(f *testing.F) {
	f.Add(`ACME-\d{4,}`, "see ACME-12345, acme-1")
	f.Add(`(?i)\bproject (falcon|k[ée]strel)\b`, "Project KÉSTREL")
	d := detect.New()
	f.Fuzz(func(t *testing.T, expression, line string) {
		patterns, err := detect.Compile(map[string]string{"own": expression})
		if err != nil || strings.ContainsAny(line, "\r\n") || len(line) > 200 || !utf8.ValidString(line) {
			return
		}
		match := regexp.MustCompile(expression).FindStringIndex(line)
		if match != nil && match[0] < match[1] &&
			!slices.ContainsFunc(d.With(patterns).Find(line), func(one detect.Finding) bool {
				return one.Start < match[1] && match[0] < one.End
			}) {
			t.Fatalf("it misses %q", line[match[0]:match[1]])
		}
	})
}

// What was redacted is gone: no secret is found in what stands in for it.
func FuzzRedact(f *testing.F) {
	addTexts(f, asItIs)
	d := detect.New()
	f.Fuzz(func(t *testing.T, text string) {
		redacted, _ := d.Text(text)
		for _, left := range d.Find(redacted) {
			value := redacted[left.Start:left.End]
			for _, gone := range d.Find(text) {
				if value == text[gone.Start:gone.End] && strings.Count(text, value) == 1 {
					t.Fatalf("%q is still in %q", value, redacted)
				}
			}
		}
	})
}

// A file of credentials is one in any folder, in any case and with either slash.
func FuzzCredentialFile(f *testing.F) {
	for _, seed := range []string{".env", ".aws/credentials", ".ssh/id_*", "*.json", ".env.[a-", ".ssh/config"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name = "/home/ada/" + name; len(name) > 1000 || strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
			return
		}
		respelt := strings.ToUpper(strings.ReplaceAll(name, "/", `\.\`))
		if detect.CredentialFile(name) != detect.CredentialFile(respelt) {
			t.Fatalf("%q is judged otherwise", respelt)
		}
	})
}
