//go:build unix

package specs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
)

var _ = Describe("A pause", func() {
	It("sends nothing later although the clock was set back in it", func() {
		w := signedIn("prompts,replies")
		w.agent("pause")
		w.Kill()

		By("moving its start an hour ahead, which is the same to it")
		path := filepath.Join(w.State(), "private", "accounts", strconv.Itoa(os.Getuid()), "account.json")
		stored, err := os.ReadFile(path)
		Expect(err).To(Succeed())
		start := regexp.MustCompile(`("paused":\s*true,\s*"from":\s*")[^"]+`)
		Expect(stored).To(MatchRegexp(start.String()))
		moved := start.ReplaceAll(stored, []byte("${1}"+time.Now().Add(time.Hour).Format(time.RFC3339)))
		Expect(os.WriteFile(path, moved, 0o600)).To(Succeed())
		Expect(w.Start()).To(Succeed())

		s := w.Session()
		turn(s, "paused", "paused")
		w.agent("resume")
		Expect(s.Prompt("after")).To(beSilent())
		Expect(w.archive(event.Prompt, event.Reply)).To(ConsistOf("prompt after"))
	})
})
