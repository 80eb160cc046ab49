package shell

import (
	"slices"
	"strings"
)

// invocation is a wrapper's command line, taken apart.
type invocation struct {
	options  []option
	operands []word
	env      []word
	rest     []word // the command that it runs
}

type option struct {
	name  string
	value word
}

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// listed reports whether a name is in a list that is separated by spaces.
func listed(list, name string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == name {
			return name != ""
		}
	}
	return false
}

// value returns the value of the last of the listed options that was given.
func (line invocation) value(names string) (word, bool) {
	for _, given := range slices.Backward(line.options) {
		if listed(names, given.name) {
			return given.value, true
		}
	}
	return word{}, false
}

// parse reads a wrapper's own options and operands, up to the command.
func (p *wrapper) parse(args []word) invocation {
	var line invocation
	operands, ended := p.operands, false
	for len(args) > 0 {
		arg := args[0]
		switch {
		case arg.text == "--" && !ended:
			ended = true
			if p.is(dashed) {
				operands = 0
			}
		case isOption(arg.text) && !ended:
			args = p.option(&line, args)
			continue
		case p.is(assigns) && strings.Index(arg.text, "=") > 0:
			line.env = append(line.env, arg)
		case p.is(assigns) && arg.text == "-": // env's old spelling of -i
		case operands == 0:
			line.rest = args
			return line
		default:
			line.operands = append(line.operands, arg)
			operands--
		}
		args = args[1:]
	}
	return line
}

// option reads one word of options, such as --user=root, -u or -nuroot, and returns the words after it and its value.
func (p *wrapper) option(line *invocation, args []word) []word {
	arg, args := args[0], args[1:]
	add := func(name, attached string, separate bool) {
		value := word{text: attached, unknown: arg.unknown}
		if separate && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		line.options = append(line.options, option{name, value})
	}
	if strings.HasPrefix(arg.text, "--") || p.takesValue(arg.text) {
		name, attached, has := strings.Cut(arg.text, "=")
		name = p.complete(name)
		add(name, attached, !has && p.takesValue(name))
		return args
	}
	const longestCluster = 32
	for i := 1; i < min(len(arg.text), longestCluster); i++ {
		name, attached := "-"+arg.text[i:i+1], arg.text[i+1:]
		if p.takesValue(name) || listed(p.attached, name) {
			add(name, attached, attached == "" && p.takesValue(name))
			break
		}
		add(name, "", false)
	}
	return args
}

func (p *wrapper) takesValue(name string) bool {
	return listed(p.valued, name) || listed(p.code, name) || listed(p.chdir, name)
}

// complete spells out a long option that was shortened, as getopt allows. The larger tools do not use getopt.
func (p *wrapper) complete(name string) string {
	if p.is(stays) || p.takesValue(name) {
		return name
	}
	for full := range strings.FieldsSeq(p.valued + " " + p.code + " " + p.chdir) {
		if strings.HasPrefix(full, name) {
			return full
		}
	}
	return name
}
