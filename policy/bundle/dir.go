package bundle

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"halofy-agent/protocol/input"
)

// ReadDir reads the .rego and data files in dir and its subfolders. It follows
// links, skips hidden files and folders, drops byte-order marks, and ends every
// line with LF.
func ReadDir(dir string) (Source, error) {
	r := dirReader{src: Source{}}
	if err := r.folder(dir, ""); err != nil {
		return nil, err
	}
	if len(r.src) == 0 {
		return nil, fmt.Errorf("%s has nothing to publish; put a .rego file, data.json or data.yaml in it", dir)
	}
	if err := r.src.Validate(); err != nil {
		return nil, err
	}
	return r.src, nil
}

type dirReader struct {
	src  Source
	size int64
}

func (r *dirReader) folder(dir, prefix string) error {
	if strings.Count(prefix, "/") > MaxDepth {
		return fmt.Errorf("%s is over %d folders deep; look for a link that loops", dir, MaxDepth)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("cannot read the policy folder: %w; name a folder that holds .rego files", err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		name, wanted := policyName(entry.Name())
		info, err := os.Stat(file)
		switch {
		case err == nil && info.IsDir():
			err = r.folder(file, prefix+entry.Name()+"/")
		case !wanted:
			continue
		case err == nil:
			err = r.file(file, prefix+name, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *dirReader) file(file, name string, info os.FileInfo) error {
	r.size += info.Size()
	switch _, taken := r.src[name]; {
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; remove it", file)
	case taken:
		return fmt.Errorf("two files would be published as %s; rename one", name)
	case r.size > MaxBytes || len(r.src) == MaxFiles:
		return errTooLarge
	}
	text, err := input.Text(file, MaxBytes)
	if err != nil {
		return err
	}
	// To OPA a lone CR is a space, so a comment would run on through the rules after it.
	r.src[name] = []byte(input.LF(string(text)))
	return nil
}

// policyName spells a file's name in the case that OPA looks for, and reports
// whether the file belongs to a policy.
func policyName(base string) (string, bool) {
	lower := strings.ToLower(base)
	if isModule(lower) {
		return strings.TrimSuffix(base, path.Ext(base)) + ".rego", true
	}
	return lower, isData(lower)
}
