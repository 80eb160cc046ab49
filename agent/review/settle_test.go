//go:build unix

package review_test

import (
	"context"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"halofy-agent/agent/review"
)

func TestReview(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "review")
}

var _ = Describe("A turn that has ended", func() {
	var root string
	BeforeEach(func() { root = GinkgoT().TempDir() })

	// settle returns what was done for a turn that passes at its nth judging.
	settle := func(n int) (steps []string) {
		GinkgoHelper()
		lastHook := func() time.Time {
			steps = append(steps, "wait")
			return time.Time{}
		}
		Expect(review.Settle(context.Background(), root, lastHook, func() (bool, error) {
			steps, n = append(steps, "judge"), n-1
			return n == 0, nil
		})).To(BeTrue())
		return steps
	}
	leaveRunning := func(stage string) {
		GinkgoHelper()
		cmd := exec.Command("/bin/sh", "-c", "echo up; read -r line")
		cmd.Env = []string{review.StageVar + "=" + stage}
		Expect(cmd.StdinPipe()).Error().NotTo(HaveOccurred())
		session, err := gexec.Start(cmd, nil, nil)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait(time.Minute) })
		Eventually(session, time.Minute).Should(gbytes.Say("up"))
	}

	It("is judged at once if nothing of its host is left", func() {
		leaveRunning(root + "-other")
		Expect(settle(1)).To(Equal([]string{"judge"}))
	})

	It("waits for the hooks of what the host left running", func() {
		leaveRunning(root)
		Expect(settle(1)).To(Equal([]string{"wait", "judge"}))
	})

	It("is judged again after a wait if it fails", func() {
		Expect(settle(2)).To(Equal([]string{"judge", "wait", "judge"}))
	})
})
