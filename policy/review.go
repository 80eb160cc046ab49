package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"halofy-agent/protocol"
)

// reviewsKey is where a policy's data holds its rows of the review table.
const reviewsKey = "reviews"

// reviewTable has the agent's rows first, then the approvals, then those of each layer.
type reviewTable []reviewRow

type reviewRow struct {
	protocol.Review
	versions *semver.Constraints
}

func agentReviews(reviews []protocol.Review) (reviewTable, error) {
	var table reviewTable
	for _, review := range reviews {
		row, err := newReviewRow(review)
		if err != nil {
			return nil, fmt.Errorf("the review of %s: %w", review.Host, err)
		}
		table = append(table, row)
	}
	return table, nil
}

func publishedReviews(published any) (reviewTable, error) {
	var table reviewTable
	rows, isList := published.([]any)
	if published != nil && !isList {
		return nil, fmt.Errorf("%s in the data file must be a list of rows, each with a host, version and status", reviewsKey)
	}
	for i, fields := range rows {
		row, err := decodeReviewRow(fields)
		if err != nil {
			return nil, fmt.Errorf("row %d of %s in the data file: %w", i+1, reviewsKey, err)
		}
		table = append(table, row)
	}
	return table, nil
}

func decodeReviewRow(fields any) (reviewRow, error) {
	text, err := json.Marshal(fields)
	if err != nil {
		return reviewRow{}, err
	}
	var review protocol.Review
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&review); err != nil {
		return reviewRow{}, fmt.Errorf("%w; a row has host, version, mode, status and note, all as quoted text", err)
	}
	return newReviewRow(review)
}

func newReviewRow(review protocol.Review) (reviewRow, error) {
	statuses := []protocol.ReviewStatus{protocol.Reviewed, protocol.Rejected, protocol.Unreviewed}
	versions, err := semver.NewConstraint(review.Version)
	switch {
	case review.Host == "":
		return reviewRow{}, errors.New("it names no host; add one, such as claude-code")
	case !slices.Contains(statuses, review.Status):
		return reviewRow{}, fmt.Errorf("the status %q is unknown; use one of %q", review.Status, statuses)
	case err != nil:
		return reviewRow{}, fmt.Errorf(`%q is not a version or range; write it like "2.1.300", ">=2.1.300 <2.2.0" or "*"`,
			review.Version)
	}
	// A range rejects the previews within it, but does not vouch for them.
	versions.IncludePrerelease = review.Status == protocol.Rejected
	return reviewRow{review, versions}, nil
}

// find returns the row that applies: any rejection, or else the last that matches.
func (t reviewTable) find(host, version, mode string) protocol.Review {
	found := protocol.Review{Status: protocol.Unreviewed}
	parsed, err := semver.NewVersion(version)
	for _, row := range t {
		if row.Host != host || row.Mode != "" && row.Mode != mode {
			continue
		}
		if row.Version == "*" || err == nil && row.versions.Check(parsed) {
			if found = row.Review; found.Status == protocol.Rejected {
				break
			}
		}
	}
	return found
}
