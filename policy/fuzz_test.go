package policy

import (
	"testing"

	"halofy-agent/protocol"
)

// Whatever range vouches for versions, a rejection of it holds for each of them.
func FuzzReview(f *testing.F) {
	f.Add(">=2.1.300 <2.2.0", "2.1.301")
	f.Add("*", "unreadable")
	f.Add("~0.160 || 1.x", "0.160.1-alpha.3")
	f.Fuzz(func(t *testing.T, versions, version string) {
		vouching, err := newReviewRow(protocol.Review{Host: "codex", Version: versions, Status: protocol.Reviewed})
		if err != nil || (reviewTable{vouching}).find("codex", version, "").Status != protocol.Reviewed {
			return
		}
		rejecting, err := newReviewRow(protocol.Review{Host: "codex", Version: versions, Status: protocol.Rejected})
		if err != nil || (reviewTable{rejecting, vouching}).find("codex", version, "").Status != protocol.Rejected {
			t.Fatalf("it is not rejected: %v", err)
		}
	})
}
