package protocol

// ReviewStatus says whether a host version has been checked against its adapter.
type ReviewStatus string

// The statuses. A version that the table does not name is Unreviewed.
const (
	Reviewed   ReviewStatus = "reviewed"
	Rejected   ReviewStatus = "rejected"
	Unreviewed ReviewStatus = "unreviewed"
)

// Review is one row of the review table.
type Review struct {
	Host    string       `json:"host"`
	Version string       `json:"version"`        // one version, or a range such as ">=2.1.300 <2.1.310"
	Mode    string       `json:"mode,omitempty"` // empty for every mode
	Status  ReviewStatus `json:"status"`
	Note    string       `json:"note,omitempty"`
}
