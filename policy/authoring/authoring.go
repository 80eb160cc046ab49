// Package authoring is what an admin does with a policy before publishing it. It
// talks to no server and prints nothing: package ctl does both.
//
//   - Init writes a starter folder (init.go).
//   - Test runs a folder's Rego tests (test.go). The server does so too.
//   - Eval decides one made-up or recorded moment (eval.go, scene.go).
//   - Diff says how two folders differ, by rule and by line (diff.go).
//   - Replay decides archived events under two releases, and reports where they
//     differ (replay.go).
//
// Every decision is made by package policy, as on a device. What this package adds
// is a reading of the rules that does not run them (outline.go): which have
// changed, and what each one looks at.
package authoring

import (
	"context"
	"io/fs"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/hosts/all"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/rego"
)

// builtIn starts the name of each file of the default policy.
const builtIn = "(built in) "

// modulesOf parses src together with the default policy, whose own tests it leaves out.
func modulesOf(src bundle.Source) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	parse := func(name string, text []byte) (err error) {
		modules[name], err = ast.ParseModuleWithOpts(name, string(text), ast.ParserOptions{RegoVersion: ast.RegoV1})
		return err
	}
	for _, name := range src.Modules() {
		if err := parse(name, src[name]); err != nil {
			return nil, err
		}
	}
	return modules, fs.WalkDir(rego.Default, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".rego") || strings.HasSuffix(name, "_test.rego") {
			return err
		}
		text, err := rego.Default.ReadFile(name)
		if err != nil {
			return err
		}
		return parse(builtIn+name, text)
	})
}

// engineOf prepares a release as an agent of this version would.
func engineOf(ctx context.Context, release bundle.Release) (*policy.Engine, error) {
	return policy.New(ctx, policy.Options{Release: release, Reviews: all.Reviews()})
}
