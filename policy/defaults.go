package policy

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"halofy-agent/rego"
)

const (
	// builtIn starts the name of each file of the default policy, in errors.
	builtIn = "(built in) "
	// builtInRoot is the package below which the default rules are.
	builtInRoot = root + ".builtin"
	// floor is the package of the tool rules that no switch, setting or grant affects.
	floor = "floor"
)

// defaults is the default policy. Its rules are compiled gate by gate on first use,
// so that a program which decides one hook pays for no others.
type defaults struct {
	capabilities *ast.Capabilities
	declarations map[string]*ast.Module // of the settings
	settings     map[string]setting
	values       settings
	gates        map[string]func() *stage
	finding      func() gateRules // the rule action, and those that object to a finding
}

func newDefaults() (*defaults, error) {
	d := &defaults{capabilities: capabilities(), gates: map[string]func() *stage{}}
	var err error
	if d.declarations, err = d.parseEmbedded(root + "/*/settings.rego"); err != nil {
		return nil, err
	}
	d.declare()
	for gate, packages := range map[string][]string{
		hostGate: {hostGate}, consentGate: {consentGate}, budgetGate: {budgetGate}, toolGate: {floor, toolGate, "words"},
	} {
		d.gates[gate] = sync.OnceValue(func() *stage { return d.compile(gate, packages) })
	}
	d.gates[skillRules] = sync.OnceValue(d.compileSkills)
	d.declarePrivacy()
	return d, nil
}

func (d *defaults) compile(gate string, packages []string) *stage {
	p := d.program(packages...)
	fixed := p.objections(builtInRoot, floor)
	for _, r := range fixed {
		r.gate, r.floor, r.grantable = gate, true, ""
	}
	return newStage(p, slices.Concat(fixed, p.objections(builtInRoot, gate)))
}

// program panics if the embedded rules do not compile, which the specs rule out.
// Their settings are left undefined, and come with each question as data.
func (d *defaults) program(packages ...string) *program {
	var patterns []string
	for _, name := range packages {
		patterns = append(patterns, path.Join(root, "builtin", name, "*.rego"))
	}
	modules, err := d.parseEmbedded(patterns...)
	if err != nil {
		panic(err)
	}
	p := &program{compiler: d.newCompiler()}
	if p.compiler.Compile(modules); p.compiler.Failed() {
		panic(p.compiler.Errors)
	}
	return p
}

// parseEmbedded returns the files of the default policy that match, tests aside.
func (d *defaults) parseEmbedded(patterns ...string) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	for _, pattern := range patterns {
		names, err := fs.Glob(rego.Default, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if strings.HasSuffix(name, "_test.rego") {
				continue
			}
			text, err := rego.Default.ReadFile(name)
			if err == nil {
				modules[builtIn+name], err = d.parseModule(builtIn+name, text)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return modules, nil
}

func (d *defaults) parseModule(name string, text []byte) (*ast.Module, error) {
	options := ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: d.capabilities}
	return ast.ParseModuleWithOpts(name, string(text), options)
}

func (d *defaults) newCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(d.capabilities)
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
