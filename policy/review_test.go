package policy_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
)

var _ = Describe("The review table", func() {
	table := func(rows string) bundle.Source { return bundle.Source{"data.yaml": []byte("reviews: " + rows)} }

	DescribeTable("gives a status", func(host, version, mode string, want protocol.ReviewStatus) {
		Expect(engine(table(`
- {host: claude-code, version: ">=2.1.300 <2.1.310", status: rejected}
- {host: claude-code, version: ">=2.1.295 <2.2.0", status: reviewed}
- {host: claude-code, version: 2.1.291, mode: headless, status: unreviewed}
- {host: pi, version: "*", status: rejected}`)).Review(host, version, mode)).To(Equal(want))
	},
		Entry("from the agent's rows", "claude-code", "2.1.291", "interactive", protocol.Reviewed),
		Entry("from the policy's over them", "claude-code", "2.1.291", "headless", protocol.Unreviewed),
		Entry("from a range", "claude-code", "2.1.400", "", protocol.Reviewed),
		Entry("where a rejection wins", "claude-code", "2.1.305", "", protocol.Rejected),
		Entry("that rejects a preview in range", "claude-code", "2.1.305-beta.1", "", protocol.Rejected),
		Entry("that does not vouch for one", "claude-code", "2.1.400-beta.1", "", protocol.Unreviewed),
		Entry("to an older version", "claude-code", "2.1.290", "", protocol.Unreviewed),
		Entry("to an unreadable version", "claude-code", "", "", protocol.Unreviewed),
		Entry("to another host", "codex", "2.1.291", "", protocol.Unreviewed),
		Entry("to a host as a whole", "pi", "", "", protocol.Rejected),
	)

	DescribeTable("refuses a bad row", func(ctx context.Context, rows, cause string) {
		Expect(policy.Check(ctx, table(rows))).To(MatchError(ContainSubstring(cause)))
	},
		Entry(nil, `{host: pi}`, "list of rows"),
		Entry(nil, `[{version: "1.0.0", status: rejected}]`, "no host"),
		Entry(nil, `[{host: pi, status: rejected}]`, "not a version"),
		Entry(nil, `[{host: pi, version: 1.10, status: rejected}]`, "quoted"),
		Entry(nil, `[{host: pi, version: "1.0.0", status: banned}]`, "banned"),
		Entry(nil, `[{host: pi, version: "1.0.0", status: rejected, modes: x}]`, "modes"),
	)
})
