// Package sbom says what is in the programs. It reads the record that Go links
// into each, so it lists what was shipped and not what go.mod allows.
package sbom

import (
	"debug/buildinfo"
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

type component struct {
	Type       string     `json:"type"`
	Ref        string     `json:"bom-ref"`
	Name       string     `json:"name"`
	Version    string     `json:"version"`
	PURL       string     `json:"purl,omitempty"`
	Properties []property `json:"properties,omitempty"`
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// standard is the name that vulnerability databases give Go's own library.
const standard = "stdlib"

// CycloneDX returns a CycloneDX 1.6 document, in JSON, for these program files.
func CycloneDX(version string, date time.Time, files ...string) ([]byte, error) {
	const product = "halofy"
	components, uses := map[string]component{}, map[string][]string{}
	for _, file := range files {
		info, err := buildinfo.ReadFile(file)
		if err != nil {
			return nil, err
		}
		name := path.Base(info.Path)
		ref := path.Join(name, setting(info, "GOOS"), setting(info, "GOARCH"))
		components[ref] = component{Type: "application", Ref: ref, Name: name, Version: version}
		uses[product] = append(uses[product], ref)
		for _, module := range modules(info) {
			library := describe(module)
			components[library.Ref], uses[ref] = library, append(uses[ref], library.Ref)
		}
	}

	var list []component
	for _, ref := range slices.Sorted(maps.Keys(components)) {
		list = append(list, components[ref])
	}
	var dependencies []map[string]any
	for _, ref := range slices.Sorted(maps.Keys(uses)) {
		used := slices.Compact(slices.Sorted(slices.Values(uses[ref])))
		dependencies = append(dependencies, map[string]any{"ref": ref, "dependsOn": used})
	}
	return json.MarshalIndent(map[string]any{
		"bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
		"metadata": map[string]any{
			"timestamp": date.UTC(),
			"component": component{Type: "application", Ref: product, Name: product, Version: version},
		},
		"components": list, "dependencies": dependencies,
	}, "", "  ")
}

func describe(module *debug.Module) component {
	purl := "pkg:golang/" + module.Path + "@" + url.QueryEscape(module.Version)
	library := component{Type: "library", Ref: purl, Name: module.Path, Version: module.Version, PURL: purl}
	if module.Sum != "" { // of a tree of files, so it is none of CycloneDX's own kinds of hash
		library.Properties = []property{{"go:sum", module.Sum}}
	}
	return library
}

func modules(info *buildinfo.BuildInfo) []*debug.Module {
	return append(info.Deps, &debug.Module{Path: standard, Version: "v" + strings.TrimPrefix(info.GoVersion, "go")})
}

func setting(info *buildinfo.BuildInfo, key string) string {
	for _, s := range info.Settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}
