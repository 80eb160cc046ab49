package authoring

import (
	"regexp"
	"strconv"
	"strings"
)

// Problem is one reason why a folder cannot be published.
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
	return problems
}
