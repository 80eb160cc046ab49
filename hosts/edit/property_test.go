package edit_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"halofy-agent/hosts/edit"
)

// writer draws settings files in all the ways in which people lay them out.
type writer struct {
	*rapid.T
	format edit.Format
}

func (w writer) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(w.T, "") }

func (w writer) some(choices ...string) []string {
	return rapid.Permutation(choices).Draw(w.T, "")[:rapid.IntRange(0, len(choices)).Draw(w.T, "")]
}

// space is what may stand between the items in brackets.
func (w writer) space() string {
	choices := []string{"", "", " ", "\n", "\n  ", "\n\t", " \n\n    "}
	switch w.format {
	case edit.JSON5:
		choices = append(choices, " // a, } \n", "/* 'b ] */", "\u00a0\v")
	case edit.YAML:
		choices = []string{"", "", " ", "\n            ", " # a, ]\n            "}
	case edit.JSONC:
		choices = append(choices, " // a, } \n", "/* http://b ] */", "\n  // c\n  /* d */ ")
	case edit.TOML:
		choices = append(choices, " # a, ] \n")
	}
	return w.pick(choices...)
}

func (w writer) brackets(open string, items []string, closing string) string {
	text := open
	for i, item := range items {
		text += w.space() + item + w.space()
		if i < len(items)-1 || w.format != edit.JSON && w.pick("", ",") != "" {
			text += ","
		}
	}
	return text + w.space() + closing
}

// under lists the keys that a table may have. Some are those that the entries need.
func under(key string) []string {
	return map[string][]string{
		"":         {"hooks", "features", "model", "other"},
		"hooks":    {"Stop", "Start", "state", "model"},
		"state":    {"a.b c", "other"},
		"a.b c":    {"hash", "model"},
		"features": {"on", "model", "other"},
		"other":    {"model", "on"},
	}[key]
}

func isList(key string) bool { return key == "Stop" || key == "Start" }

func (w writer) key(names ...string) string {
	var parts []string
	for _, name := range names {
		if strict := w.format == edit.JSON || w.format == edit.JSONC; strict {
			name = `"` + name + `"`
		} else if strings.Contains(name, " ") || w.pick("", "", "quoted") != "" {
			quote := w.pick(`"`, "'")
			name = quote + name + quote
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, w.pick(".", " . "))
}

func (w writer) member(value string, names ...string) string {
	if w.format == edit.TOML {
		return w.key(names...) + w.pick("=", " = ", "\t=  ") + value
	}
	if w.format == edit.YAML {
		return w.key(names...) + w.pick(": ", ":  ") + value
	}
	return w.key(names...) + w.pick(":", ": ", " :\n ") + value
}

func (w writer) value(key string) string {
	var items []string
	switch {
	case isList(key):
		for _, command := range w.some(`"theirs"`, `"/ours too"`) {
			inner := w.brackets("[", []string{"{" + w.member(command, "command") + "}"}, "]")
			items = append(items, "{"+w.member(inner, "hooks")+"}")
		}
		return w.brackets("[", items, "]")
	case under(key) != nil:
		for _, name := range w.some(under(key)...) {
			items = append(items, w.member(w.value(name), name))
		}
		return w.brackets("{", items, "}")
	case w.format == edit.JSON5:
		return w.pick("true", "null", "-0x1F", "+.5", "5.", "-Infinity", `'it\'s "}'`, "'a\\\n b'", "[[1,], []]", "{é$: 1}")
	case w.format == edit.YAML:
		return w.pick("true", "false", "0x1F", "two words", `'it''s # ]'`, `"\" }"`, "[[1], []]", "{ }")
	case w.format == edit.TOML:
		return w.pick("true", "false", "0x1F", "nan", "1979-05-27 07:32:00Z", `'#'`, "\"\"\"\n[hooks]\n\"\"\"", "[[1], []]")
	}
	return w.pick("true", "false", "null", "1.50e3", `"\u00e9 // \" }"`, "[[1], []]", "{ }")
}

// section returns the lines of a TOML table that is at rel below its header, and the sections that follow them.
func (w writer) section(header, rel []string, key string) (lines, later []string) {
	for _, name := range w.some(under(key)...) {
		at, whole := slices.Concat(rel, []string{name}), slices.Concat(header, rel, []string{name})
		switch style := w.pick("inline", "dotted", "header", "implied"); {
		case style != "inline" && isList(name):
			later = append(later, "[["+w.key(whole...)+"]]", "[[ "+w.key(append(whole, "hooks")...)+" ]]", `command = "x"`)
		case style == "inline" || under(name) == nil:
			lines = append(lines, w.member(w.value(name), at...))
		case style == "dotted":
			inner, after := w.section(header, at, name)
			lines, later = append(lines, inner...), append(later, after...)
		default:
			inner, after := w.section(whole, nil, name)
			if style == "header" || len(inner) > 0 {
				later = append(later, "["+w.key(whole...)+"]")
			}
			later = slices.Concat(later, inner, after)
		}
	}
	return lines, later
}

// block returns a YAML table in lines.
func (w writer) block(key, indent string) (text string) {
	for _, name := range w.some(under(key)...) {
		inner, eol := indent+w.pick(" ", "  ", "    "), w.pick("\n", "\n", " # why: so\n", "  \n\n")
		text += w.pick("", "", "# note\n", "\n", indent+"# - x\n") + indent + w.key(name) + ":"
		switch style := w.pick("lines", "lines", "flow", "null"); {
		case style == "null":
			text += w.pick("", " null", "  ~") + eol
		case style == "flow":
			text += " " + w.value(name) + eol
		case isList(name):
			text, inner = text+eol, w.pick(indent, inner)
			for _, command := range w.some("theirs", "/ours too") {
				text += inner + "- hooks:\n" + inner + w.pick("  ", "    ") + "- command: " + command + eol
			}
		case under(name) != nil:
			if lines := w.block(name, inner); lines != "" {
				eol = w.pick("", "", " &unused") + eol + lines
			}
			text += eol
		default:
			text += w.pick(" |-\n@hooks:\n\n@# text", " >-\n@- folded", " plain\n@goes on", " 'a\n@b: c'", " http://a#b") + "\n"
			text = strings.ReplaceAll(text, "@", inner)
		}
	}
	return text
}

func (w writer) document() string {
	text := w.pick("", "\n")
	switch {
	case w.format == edit.TOML:
		lines, later := w.section(nil, nil, "")
		for _, line := range append(lines, later...) {
			text += w.pick("", "", "  ", "# note\n", "\n") + line + w.pick("\n", "\n", " # why\n", "  \n\n")
		}
		text = strings.TrimSuffix(text+w.pick("", "", "# end\n"), w.pick("", "\n"))
	case w.format == edit.YAML:
		text += w.pick("", "", "---\n", "# top\n") + w.block("", "")
		text = strings.TrimSuffix(text+w.pick("", "", "# end\n"), w.pick("", "\n"))
	case w.pick("object", "object", "object", "blank") == "object":
		text = w.space() + w.value("") + w.space()
	}
	return w.pick("", "", "\ufeff") + strings.ReplaceAll(text, "\n", w.pick("\n", "\r\n"))
}

var _ = DescribeTableSubtree("Any valid file", func(format edit.Format) {
	ctx := context.Background()
	owners := func(program string) map[string][]edit.Entry {
		return map[string][]edit.Entry{
			"hooks": {hook("Stop", program), hook("Start", program), value(true, "features", "on")},
			"trust": {value(program, "hooks", "state", "a.b c", "hash"), value(7_000_000, "features", "level")},
			"top":   {value("x", "model"), element("a", "other", "names"), element("b", "other", "names")},
		}
	}
	check := func(property func(w writer, d *desk, original string)) {
		d := newDesk(format)
		rapid.Check(GinkgoTB(), func(t *rapid.T) {
			w := writer{t, format}
			original := w.document()
			t.Logf("the file: %q", original)
			_ = os.Remove(d.ledgerPath())
			d.save(original)
			property(w, d, original)
		})
	}
	order := func(w writer) []string {
		return rapid.Permutation([]string{"hooks", "trust", "top"}).Draw(w.T, "order")
	}
	install := func(w writer, d *desk, program string) {
		for _, owner := range order(w) {
			NewWithT(w).Expect(d.try(owner, owners(program)[owner]...)).Error().NotTo(HaveOccurred())
		}
	}
	uninstall := func(w writer, d *desk) {
		for _, owner := range order(w) {
			NewWithT(w).Expect(d.ledger.Remove(ctx, owner)).To(Succeed())
		}
	}

	It("takes the entries once, and regains its bytes in whichever order owners come and go", func() {
		check(func(w writer, d *desk, original string) {
			g := NewWithT(w)
			install(w, d, "/old/ours")
			program := w.pick("/old/ours", "/new/ours")
			install(w, d, program)
			tree, installed := d.tree(), d.text()
			g.Expect(tree.Get("hooks", "Stop", tree.Len("hooks", "Stop")-1, "hooks", 0, "command")).To(Equal(program))
			g.Expect(tree.Get("features", "on")).To(BeTrue())
			g.Expect(strings.Count(installed, program)).To(Equal(3))

			for owner, entries := range owners(program) {
				g.Expect(d.try(owner, entries...)).To(BeFalse())
			}
			g.Expect(d.text()).To(Equal(installed))

			uninstall(w, d)
			g.Expect(d.text()).To(Equal(original))
			g.Expect(d.ledger.Notes("")).To(BeEmpty())
		})
	})

	It("keeps what is edited later", func() {
		check(func(w writer, d *desk, original string) {
			// Another ledger stands for the person, who edits beside, inside and after what is ours.
			person := &desk{path: d.path, format: format, ledger: edit.NewLedger(d.dir + "/person")}
			theirs := hook("Stop", "later")
			theirs.List = &edit.List{Inner: "hooks"}
			edits := []edit.Entry{theirs, value(1, "features", "later"), value("kept", "later")}
			meaning := func() string {
				_ = os.Remove(d.dir + "/person/ledger.json")
				NewWithT(w).Expect(person.try("person", edits...)).To(BeTrue())
				return fmt.Sprint(d.tree())
			}
			want := meaning()
			d.save(original)
			install(w, d, "/ours")
			meaning()
			uninstall(w, d)
			NewWithT(w).Expect(fmt.Sprint(d.tree())).To(Equal(want))
		})
	})
},
	Entry("in JSON", edit.JSON),
	Entry("in JSONC", edit.JSONC),
	Entry("in JSON5", edit.JSON5),
	Entry("in TOML", edit.TOML),
	Entry("in YAML", edit.YAML),
)
