package command_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/command"
)

func TestCommand(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "command")
}

var _ = Describe("Someone else's text", func() {
	const steering = "a\x1b[2J\u009b\u202eb"

	It("cannot steer a terminal from a JSON report, and keeps its value", func() {
		var out strings.Builder
		Expect(command.JSON(&out, steering+" <é>")).To(Succeed())
		Expect(out.String()).To(Equal(`"a\u001b[2J\u009b\u202eb <é>"` + "\n"))
		var read string
		Expect(json.Unmarshal([]byte(out.String()), &read)).To(Succeed())
		Expect(read).To(Equal(steering + " <é>"))
	})

	It("keeps only its lines and tabs", func() {
		Expect(command.PlainLines("x\ty\n\n" + steering)).To(Equal("x\ty\n\na\ufffd[2J\ufffd\ufffdb\n"))
	})

	It("stays in its cell of a table, beside figures that line up", func() {
		Expect(command.Table([][]string{{"WHO", "N"}, nil, {"é\nü\tx", "1,000"}, {"", "7"}, {"end", ""}}, 1)).
			To(Equal("WHO        N\n\né ü x  1,000\n           7\nend\n"))
	})
})
