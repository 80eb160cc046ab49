package mdm

import (
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"
)

// maxValue is the longest that a text box of Group Policy takes, in characters.
const maxValue = 1023

// Settings is what devices are told. Only Server is required.
type Settings struct {
	Server      string
	EnrollToken string
	CAFile      string // a path on the device
	Proxy       string
}

// Setting is one that has a value, under its name in agent.yaml.
type Setting struct{ Name, Value string }

// All returns the settings that have a value.
func (s Settings) All() []Setting {
	all := []Setting{{"server", s.Server}, {"enroll_token", s.EnrollToken}, {"ca_file", s.CAFile}, {"proxy", s.Proxy}}
	return slices.DeleteFunc(all, func(setting Setting) bool { return setting.Value == "" })
}

// Public returns those of them that any account may read.
func (s Settings) Public() []Setting { return s.public().All() }

func (s Settings) public() Settings {
	s.EnrollToken = ""
	if strings.Contains(s.Proxy, "@") {
		s.Proxy = ""
	}
	return s
}

// Check finds what a system's devices would refuse. It quotes no value.
func (s Settings) Check(system System) error {
	for _, setting := range s.All() {
		if !utf8.ValidString(setting.Value) || utf8.RuneCountInString(setting.Value) > maxValue ||
			strings.ContainsFunc(setting.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return fmt.Errorf("%s must be one line of printable text, of at most %d characters", setting.Name, maxValue)
		}
	}
	absolute, example := `^/`, "/etc/halofy/ca.pem"
	if system == Windows {
		absolute, example = `^([A-Za-z]:[\\/]|\\\\)`, `C:\ProgramData\Halofy\ca.pem`
	}
	switch {
	case s.Server == "":
		return errors.New("the server's address is missing")
	case s.CAFile != "" && !regexp.MustCompile(absolute).MatchString(s.CAFile):
		return fmt.Errorf("ca_file must be the file's full path on the devices, such as %s", example)
	case s.Proxy != "" && !isProxy(s.Proxy):
		return errors.New("proxy must be a URL such as http://name:password@proxy.example.com:3128; " +
			"percent-encode special characters in the name and password")
	}
	return nil
}

func isProxy(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) &&
		u.Hostname() != "" && strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment == ""
}

// quoting has a function for each language that a value is written into.
func quoting() template.FuncMap {
	return template.FuncMap{
		"xml": func(value string) (string, error) {
			var text strings.Builder
			err := xml.EscapeText(&text, []byte(value))
			return text.String(), err
		},
		"yaml":  strconv.Quote, // of printable text, it escapes what YAML does
		"shell": func(value string) string { return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'" },
		"msi": func(s Setting) string {
			return strings.ToUpper(s.Name) + `="` + strings.ReplaceAll(s.Value, `"`, `""`) + `"`
		},
	}
}
