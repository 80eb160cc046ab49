package authoring

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"halofy-agent/hosts/all"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
)

// Problem is one reason why a folder cannot be published, or one warning about it.
type Problem struct {
	Place
	Message string `json:"message"`
}

// Problems splits an error of policy.Check, in which OPA's wording and Halofy's
// are mixed, into one Problem for each place.
func Problems(err error) []Problem {
	problems := []Problem{}
	if err == nil {
		return problems
	}
	count := regexp.MustCompile(`(?m)^(.*: )?\d+ errors? occurred( during loading)?:\s*`)
	placed := regexp.MustCompile(`^(\S.*?\.rego):(\d+): (?:rego_\w+_error: )?(.*)`)
	for line := range strings.SplitSeq(count.ReplaceAllString(err.Error(), ""), "\n") {
		match := placed.FindStringSubmatch(line)
		switch {
		case match != nil:
			number, _ := strconv.Atoi(match[2])
			problems = append(problems, Problem{Place{match[1], number}, match[3]})
		case len(problems) > 0 && strings.HasPrefix(line, "\t"):
			problems[len(problems)-1].Message += "\n" + line
		case line != "":
			problems = append(problems, Problem{Message: line})
		}
	}
	for i, p := range problems {
		if problems[i].Message = misspelt(p.Message); p.Message == "empty module" {
			problems[i].Line, problems[i].Message = 1, "it holds no Rego; start it with a line such as `package halofy.tool`"
		}
	}
	return problems
}

// misspelt rewords OPA's five lines about a field that the schema lacks, and leaves other messages as they are.
func misspelt(message string) string {
	pattern := regexp.MustCompile(`^undefined ref: (?s:.*)have: "(.*)"\s+want \(one of\): \[(.*)\]`)
	match := pattern.FindStringSubmatch(message)
	if match == nil {
		return message
	}
	wrong, fields := match[1], strings.Fields(strings.ReplaceAll(match[2], `"`, ""))
	for _, field := range fields {
		if levenshtein.ComputeDistance(strings.ToLower(wrong), field) <= 1+len(field)/6 {
			return fmt.Sprintf("there is no field %q; did you mean %q?", wrong, field)
		}
	}
	return fmt.Sprintf("there is no field %q; at that place there are %s", wrong, strings.Join(fields, ", "))
}

// Warnings returns what is probably a slip in a folder that can be published.
func Warnings(ctx context.Context, src bundle.Source) []Problem {
	doubts, _ := policy.Doubts(ctx, src, all.Names()) // why a folder does not load is for Problems to say
	warnings := []Problem{}
	for _, doubt := range doubts {
		warnings = append(warnings, Problem{Place{doubt.File, doubt.Line}, doubt.Text})
	}
	return warnings
}
