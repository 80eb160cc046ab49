package policy

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"halofy-agent/policy/bundle"
	"halofy-agent/rego"
)

// builtIn starts the name of each file of the default policy, in errors.
const builtIn = "(built in) "

// program is a compiled policy with its data.
type program struct {
	compiler *ast.Compiler
	store    storage.Store
	txn      storage.Transaction // nothing writes, so one serves every query
	reviews  any                 // the data's rows of the review table
	// literals holds each string that is written in the policy or its data. It
	// is nil unless some rule works out its id.
	literals map[ast.String]bool
}

// load compiles src with the default policy, leaving tests out.
func load(ctx context.Context, src bundle.Source) (*program, error) {
	modules, _, err := parse(src)
	if err != nil {
		return nil, err
	}
	data, err := src.Data()
	if err != nil {
		return nil, err
	}
	if _, taken := data[root]; taken {
		return nil, errors.New("a data file sets data.halofy, which is kept for rules; " +
			"rename the key or move the file, and write settings in Rego")
	}
	p := &program{
		store:   inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true)),
		reviews: data[reviewsKey],
	}
	if p.txn, err = p.store.NewTransaction(ctx); err != nil {
		return nil, err
	}
	p.compiler = newCompiler().WithPathConflictsCheck(storage.NonEmpty(ctx, p.store, p.txn))
	if p.compiler.Compile(modules); p.compiler.Failed() {
		return nil, p.compiler.Errors
	}
	if p.computesIDs() {
		err = p.collectLiterals(data)
	}
	return p, err
}

// parse returns the modules of src and of the default policy, and apart from
// them src's test packages.
func parse(src bundle.Source) (modules, tests map[string]*ast.Module, err error) {
	if err := src.Validate(); err != nil {
		return nil, nil, err
	}
	options := ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities()}
	if modules, err = parseDefault(options); err != nil {
		return nil, nil, err
	}
	settings := settingsOf(modules)
	tests = map[string]*ast.Module{}
	var problems []error
	for _, name := range src.Modules() {
		module, err := ast.ParseModuleWithOpts(name, string(src[name]), options)
		switch {
		case err != nil:
			problems = append(problems, err)
		case isTest(module):
			tests[name] = module
		default:
			modules[name] = module
			problems = append(problems, checkShape(module, settings))
		}
	}
	return modules, tests, errors.Join(problems...)
}

func parseDefault(options ast.ParserOptions) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	return modules, fs.WalkDir(rego.Default, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.rego") {
			return err
		}
		text, err := rego.Default.ReadFile(name)
		if err == nil {
			modules[builtIn+name], err = ast.ParseModuleWithOpts(builtIn+name, string(text), options)
		}
		return err
	})
}

func isTest(module *ast.Module) bool {
	return strings.HasSuffix(module.Package.Path.String(), "_test")
}

func newCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(capabilities())
}

// capabilities leaves out the built-ins that reach beyond the input. The two for
// schemas can follow a reference to a URL or a file.
func capabilities() *ast.Capabilities {
	banned := []*ast.Builtin{ast.HTTPSend, ast.NetLookupIPAddr, ast.OPARuntime, ast.JSONSchemaVerify, ast.JSONMatchSchema}
	c := ast.CapabilitiesForThisVersion()
	c.AllowNet = []string{}
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool { return slices.Contains(banned, b) })
	return c
}
