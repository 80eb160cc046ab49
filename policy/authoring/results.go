package authoring

import (
	"errors"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Place is a line in a policy folder, or in the default policy.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func placeOf(at *ast.Location) Place { return Place{at.File, at.Row} }

// Where returns FILE:LINE, or "" if the place is unknown.
func (p Place) Where() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Status is how a test ended.
type Status string

// The statuses. A test is skipped if its name starts with todo_test_.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Result is one Rego test.
type Result struct {
	Name string `json:"name"`
	Place
	Status Status   `json:"status"`
	Cases  []string `json:"failed_cases,omitempty"` // of a test that has several
	Cause  string   `json:"cause,omitempty"`        // the expression that was not true, or an error
	Output string   `json:"output,omitempty"`       // of print
}

// Results is a folder's tests, by file and line.
type Results []Result

// Count returns how many tests ended in a way.
func (results Results) Count(status Status) (n int) {
	for _, r := range results {
		if r.Status == status {
			n++
		}
	}
	return n
}

// Err names the tests that failed, and is nil if none did.
func (results Results) Err() error {
	const most = 10
	var failures []error
	for _, r := range results {
		if r.Status == Failed && len(failures) < most {
			failures = append(failures, errors.New(strings.TrimSuffix(r.Where()+": "+r.Name+" failed: "+r.Cause, ": ")))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return errors.Join(append(failures, fmt.Errorf("%d of %d tests failed; run `halofyctl policy test` on the folder",
		results.Count(Failed), len(results)))...)
}
