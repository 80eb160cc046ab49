package policy

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/policy/detect"
	"halofy-agent/policy/footprint"
	"halofy-agent/policy/guard"
	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

func (f *facts) tool(o object) {
	c := &f.call
	o.text("name", c.Name)
	o.text("kind", string(cmp.Or(c.Kind, event.Other)))
	o.text("script", c.Script)
	o.text("server", c.Server)
	o.text("target", c.Target)
	o.flag("unreadable", c.Unreadable)
	if c.Kind == event.Shell {
		o.text("dialect", cmp.Or(c.Dialect, "posix"))
	} else {
		o.text("dialect", "")
	}
	o.put("unparsed", func() *ast.Term { return ast.InternedTerm(c.Parsed().Unparsed) })
	o.put("placeholder", func() *ast.Term { return ast.InternedTerm(detect.HoldsPlaceholder(c.Input)) })
	o.texts("paths", c.Named)
	o.texts("changes", func() []string { return pathsOf(c.Changes()) })
	o.put("credential_file", func() *ast.Term { return ast.InternedTerm(len(c.Credentials()) > 0) })
	if o.wants("commands") {
		nestEach(o, "commands", c.Commands(), f.command)
	}
	if o.wants("urls") {
		nestEach(o, "urls", c.Addresses(), describeURL)
	}
	if o.wants("guarded") {
		nestEach(o, "guarded", f.guarded(), func(o object, file guard.File) {
			o.text("path", file.Path)
			o.text("kind", string(file.Kind))
		})
	}
	if o.wants("input") {
		if raw, err := ast.ValueFromReader(bytes.NewReader(c.Input)); err == nil {
			o.put("input", func() *ast.Term { return ast.NewTerm(raw) })
		}
	}
}

func (f *facts) command(o object, command *footprint.Command) {
	c := &f.call
	files := func(name string, names []string) {
		o.texts(name, func() []string { return c.Absolute(command, names) })
	}
	o.texts("argv", func() []string { return command.Argv })
	o.text("program", command.Path)
	o.texts("via", func() []string { return command.Via })
	o.texts("env", func() []string { return command.Env })
	o.text("dir", command.Folder)
	files("reads", command.Reads)
	files("writes", command.Writes)
	o.texts("changes", func() []string { return pathsOf(c.ChangesBy(command)) })
	o.texts("credential_files", func() []string {
		return slices.DeleteFunc(slices.Clone(c.NamedBy(command)), func(path string) bool {
			_, found := slices.BinarySearch(c.Credentials(), path)
			return !found
		})
	})
	o.flag("contained", command.Contained())
	o.flag("unresolved", command.Unresolved)
	o.flag("dynamic", command.Dynamic)
}

func describeURL(o object, url string) {
	scheme, host := footprint.SplitURL(url)
	o.text("url", url)
	o.text("scheme", scheme)
	o.text("host", host)
}

func pathsOf(changes []shell.Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// guarded returns those of the call's changes that Halofy depends on.
func (f *facts) guarded() []guard.File {
	changes := f.call.Changes()
	if len(changes) == 0 {
		return nil
	}
	clean := f.call.Clean
	places := guard.Places{
		Home: clean(f.Account.Home), Profile: clean(f.Host.Profile),
		State: clean(f.Device.State), Programs: clean(f.Device.Programs),
	}
	var files []guard.File
	for _, change := range changes {
		if kind := places.Classify(change.Path, change.Tree); kind != "" {
			files = append(files, guard.File{Path: change.Path, Kind: kind})
		}
	}
	return files
}
