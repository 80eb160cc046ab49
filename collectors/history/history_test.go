package history_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/history"
	"halofy-agent/protocol"
)

func TestHistory(t *testing.T) {
	time.Local = time.FixedZone("east", 14*60*60) // where the recordings were made after midnight
	RegisterFailHandler(Fail)
	RunSpecs(t, "History")
}

var _ = Describe("The history", func() {
	const recorded = "../../hosts/claudecode/testdata/2.1.291/projects/terminal"
	var claude, codex string
	put := func(path string, data []byte) {
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, data, 0o600)).To(Succeed())
	}
	rollout := func(folder, thread, recording string) {
		data, err := os.ReadFile("../../hosts/codex/testdata/0.160.1/transcript-" + recording + ".jsonl")
		Expect(err).NotTo(HaveOccurred())
		put(filepath.Join(codex, folder, "rollout-2027-01-02T11-06-41-"+thread+".jsonl"), data)
	}
	total := func(since time.Time, more ...string) history.Report {
		GinkgoHelper()
		profiles := map[string][]string{"claude-code": append(more, claude), "codex": {codex}}
		report, err := history.Total(context.Background(), profiles, since)
		Expect(err).NotTo(HaveOccurred())
		return report
	}
	// billed is what the mock model charged for those of its requests.
	billed := func(requests ...int64) (t protocol.Totals) {
		for _, n := range requests {
			t.Input, t.CacheRead = t.Input+2000+n*137%997, t.CacheRead+5000+n*733%4999
			t.CacheWrite, t.Output = t.CacheWrite+700+n*61%499, t.Output+100+n*29%251
		}
		t.Responses = int64(len(requests))
		return t
	}
	BeforeEach(func() {
		claude, codex = GinkgoT().TempDir(), GinkgoT().TempDir()
		Expect(os.CopyFS(filepath.Join(claude, "projects", "p"), os.DirFS(recorded))).To(Succeed())
	})

	It("has what was billed, by local day, host and model, with a gap for Codex's title", func() {
		rollout("sessions/2027/01/02", "a", "terminal")
		rollout("archived_sessions", "b", "review")
		report := total(time.Time{})
		Expect(report.Rows).To(Equal([]history.Row{
			{Day: "2027-01-03", Host: "claude-code", Model: "claude-opus-5-5", Totals: billed(2, 3, 4, 6, 7, 8, 9, 10, 11)},
			{Day: "2027-01-03", Host: "codex", Totals: protocol.Totals{Gaps: 1}},
			{Day: "2027-01-03", Host: "codex", Model: "gpt-6-sol", Totals: billed(1, 3, 5)},
		}))
		Expect(report.Total).To(And(HaveField("Responses", int64(12)), HaveField("Gaps", int64(1))))
		Expect(report.Files).To(Equal(6))
		Expect(report.Unreadable).To(BeEmpty())
	})

	It("counts once what is in two profiles", func() {
		backup := GinkgoT().TempDir()
		Expect(os.CopyFS(backup, os.DirFS(claude))).To(Succeed())
		Expect(total(time.Time{}, backup, claude).Rows).To(Equal(total(time.Time{}).Rows))
	})

	It("begins at a time, and does not open what is older", func() {
		Expect(total(time.Date(2027, 1, 2, 11, 7, 0, 0, time.UTC)).Total).To(Equal(billed(10, 11)))
		Expect(total(time.Now().Add(time.Hour)).Files).To(BeZero())
	})

	It("is empty for a profile that does not exist", func() {
		claude = filepath.Join(claude, "none")
		Expect(total(time.Time{})).To(Equal(history.Report{Rows: []history.Row{}}))
	})

	It("names what it cannot read, has a gap for a damaged line, and counts the rest", func() {
		packed := filepath.Join(codex, "sessions", "rollout-2027-01-02T11-06-41-a.jsonl.zst")
		folder := filepath.Join(claude, "projects", "p", "folder.jsonl")
		put(packed, nil)
		put(filepath.Join(folder, "notes.txt"), []byte("no transcript\n"))
		put(filepath.Join(claude, "projects", "p", "torn.jsonl"), []byte("{\"type\":\"assist\n{\"still being writ"))
		report := total(time.Time{})
		Expect(report.Unreadable).To(ConsistOf(packed, folder))
		Expect(report.Total).To(And(HaveField("Responses", int64(9)), HaveField("Gaps", int64(1))))
	})

	It("refuses an unknown host, and ends when it is cancelled", func() {
		ctx, cancel := context.WithCancel(context.Background())
		Expect(history.Total(ctx, map[string][]string{"emacs": nil}, time.Time{})).
			Error().To(MatchError(ContainSubstring("emacs")))
		cancel()
		Expect(history.Total(ctx, map[string][]string{"claude-code": {claude}}, time.Time{})).
			Error().To(MatchError(context.Canceled))
	})
})
