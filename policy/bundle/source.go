// Package bundle carries an admin's policy files from a folder to a device.
//
// ReadDir collects them, the server signs them as part of a Release with Build, and
// a device accepts that with Open. The archive is an ordinary signed OPA bundle, in
// which OPA sees the Base. It holds each file as it was read, so that an error on a
// device names the admin's own line.
// Whether the files make a sound policy is for package policy to say.
package bundle

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/util"
)

// The limits of one Source.
const (
	MaxFiles = 1000
	MaxBytes = 4 << 20 // of all files together
	MaxDepth = 16      // of folders
)

var errTooLarge = fmt.Errorf("the policy is over its limit of %d files or %d MiB; publish less",
	MaxFiles, MaxBytes>>20)

// Source is the files of a policy, by slash-separated path.
type Source map[string][]byte

// Modules returns the names of the Rego files, in order.
func (s Source) Modules() []string { return s.names(isModule) }

// Validate reports why s cannot be published, whatever its files say.
func (s Source) Validate() error {
	size := 0
	for _, name := range slices.Sorted(maps.Keys(s)) {
		size += len(s[name])
		switch {
		case !validName(name):
			return fmt.Errorf("%.200q cannot name a policy file; use a plain path such as team/tools.rego", name)
		case !isModule(name) && !isData(name):
			return fmt.Errorf("%s is not a .rego file, data.json or data.yaml; leave it out", name)
		case !utf8.Valid(s[name]):
			return fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
		}
	}
	if len(s) > MaxFiles || size > MaxBytes {
		return errTooLarge
	}
	return nil
}

// Data merges the data files into the document that Rego knows as data. As in
// OPA, a file's folder says where its content goes.
func (s Source) Data() (map[string]any, error) {
	root := map[string]any{}
	for _, name := range s.names(isData) {
		var value any
		if err := util.Unmarshal(s[name], &value); err != nil {
			if path.Ext(name) != ".json" {
				err = fmt.Errorf("%w; indent with spaces, and quote a value that starts with a sign such as * or @", err)
			}
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if value == nil {
			continue
		}
		folders := strings.Split(name, "/")
		for _, folder := range slices.Backward(folders[:len(folders)-1]) {
			value = map[string]any{folder: value}
		}
		if err := merge(root, value, "data"); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return root, nil
}

func merge(into, from any, at string) error {
	target, isObject := into.(map[string]any)
	object, bothAre := from.(map[string]any)
	if !isObject || !bothAre {
		return fmt.Errorf("%s must be an object, or be set by one file only", at)
	}
	for key, value := range object {
		if present, taken := target[key]; !taken {
			target[key] = value
		} else if err := merge(present, value, at+"."+key); err != nil {
			return err
		}
	}
	return nil
}

func (s Source) names(keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return !keep(name) })
}

func isModule(name string) bool { return path.Ext(name) == ".rego" }

func isData(name string) bool {
	return slices.Contains([]string{"data.json", "data.yaml", "data.yml"}, path.Base(name))
}

func validName(name string) bool {
	const longest = 512
	return fs.ValidPath(name) && len(name) <= longest && strings.Count(name, "/") <= MaxDepth &&
		!strings.Contains("/"+name, "/.") && !strings.Contains(name, `\`) &&
		!strings.ContainsFunc(name, unicode.IsControl)
}
