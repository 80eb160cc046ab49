package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// survey counts the findings in one folder. Tests are counted apart, since they hold sample keys and addresses.
type survey struct {
	detector *detect.Detector
	list     bool

	files, lines, bytes, flagged [2]int // in code, and in tests
	found                        map[string][2]int
}

func (s *survey) run(folder string) error {
	source := regexp.MustCompile(`\.(go|c|h|cc|s|js|mjs|ts|tsx|py|rb|rs|java|sh|sql|proto|rego|ya?ml|toml)$`)
	test := regexp.MustCompile(`(?i)(^|[/_.-])(tests?|testdata|testing|fixtures?|examples?|testutil|spec)([/_.-]|$)`)
	tree, seen := os.DirFS(folder), map[[sha256.Size]byte]bool{}
	s.found = map[string][2]int{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !source.MatchString(path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if sum := sha256.Sum256(text); err == nil && !seen[sum] && len(text) <= event.MaxContent && !detect.Binary(text) {
			seen[sum] = true // many are in several versions of a module
			s.read(name, text, test.MatchString(name))
		}
		return err
	})
	if err == nil {
		s.print(folder)
	}
	return err
}

func (s *survey) read(name string, content []byte, isTest bool) {
	side, text := 0, string(content)
	if isTest {
		side = 1
	}
	found := s.detector.Find(text)
	s.files[side], s.bytes[side] = s.files[side]+1, s.bytes[side]+len(text)
	s.lines[side], s.flagged[side] = s.lines[side]+bytes.Count(content, []byte("\n")), s.flagged[side]+min(1, len(found))
	for _, f := range found {
		kind := f.Kind
		if f.Class == detect.Secret && f.Kind != "private-key" && f.Kind != detect.Unsearched {
			kind = "other secrets"
		}
		counts := s.found[kind]
		counts[side]++
		if s.found[kind] = counts; s.list {
			const around = 40
			before, after := text[max(0, f.Start-around):f.Start], text[f.End:min(len(text), f.End+around)]
			after, _, _ = strings.Cut(after, "\n")
			fmt.Printf("%s\t%s\t%s\t%q\t%.80q\t%q\n", [2]string{"code", "test"}[side], f.Kind, name,
				before[strings.LastIndexByte(before, '\n')+1:], text[f.Start:f.End], after)
		}
	}
}

func (s *survey) print(folder string) {
	row := func(name string, counts [2]int) { fmt.Printf("| %s | %d | %d |\n", name, counts[0], counts[1]) }
	fmt.Printf("\n| %s | Code | Tests and examples |\n|---|---|---|\n", folder)
	row("Files", s.files)
	row("Lines", s.lines)
	row("MiB", [2]int{s.bytes[0] >> 20, s.bytes[1] >> 20})
	row("Files with a finding", s.flagged)
	for _, kind := range slices.SortedFunc(maps.Keys(s.found), func(a, b string) int {
		return cmp.Or(s.found[b][0]-s.found[a][0], cmp.Compare(a, b))
	}) {
		row(kind, s.found[kind])
	}
}
