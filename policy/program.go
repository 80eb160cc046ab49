package policy

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/input"
)

// program is compiled Rego with its data. The default policy has no data of its own.
type program struct {
	compiler *ast.Compiler
	database
	reviews any // the data's rows of the review table
	// literals holds each string that is written in the policy or its data. It
	// is nil unless some rule works out its id.
	literals map[ast.String]bool
}

// database is the document that Rego knows as data.
type database struct {
	store storage.Store
	txn   storage.Transaction // nothing writes, so one serves every query
}

func newDatabase(ctx context.Context, data map[string]any) (db database, err error) {
	db.store = inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true))
	db.txn, err = db.store.NewTransaction(ctx)
	return db, err
}

// load compiles src, leaving tests out.
func (d *defaults) load(ctx context.Context, src bundle.Source) (*program, error) {
	modules, _, err := d.parse(src)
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
	p := &program{reviews: data[reviewsKey]}
	if p.database, err = newDatabase(ctx, data); err != nil {
		return nil, err
	}
	p.compiler = d.newCompiler().WithPathConflictsCheck(storage.NonEmpty(ctx, p.store, p.txn))
	if p.compiler.Compile(modules); p.compiler.Failed() {
		return nil, p.compiler.Errors
	}
	if p.computesIDs() {
		err = p.collectLiterals(data)
	}
	return p, err
}

// parse returns the modules of src with the defaults of the settings, which its
// rules may read, and apart from them src's test packages.
func (d *defaults) parse(src bundle.Source) (modules, tests map[string]*ast.Module, err error) {
	modules, tests = maps.Clone(d.declarations), map[string]*ast.Module{}
	var problems []error
	for _, name := range src.Modules() {
		module, err := d.parseModule(name, src[name])
		switch pasted := input.Pasted(string(src[name])); {
		case err != nil && pasted != "":
			problems = append(problems, err, errors.New(name+" does not parse"+pasted))
		case err != nil:
			problems = append(problems, err)
		case isTest(module):
			tests[name] = module
		default:
			modules[name] = module
			problems = append(problems, checkShape(module, d.settings))
		}
	}
	return modules, tests, errors.Join(problems...)
}

func isTest(module *ast.Module) bool {
	return strings.HasSuffix(module.Package.Path.String(), "_test")
}
