package ipc_test

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts/all"
)

func TestIPC(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "ipc")
}

func encode(m ipc.Message) []byte {
	GinkgoHelper()
	var wire bytes.Buffer
	Expect(m.Write(&wire)).To(Succeed())
	return wire.Bytes()
}

var _ = Describe("A message", func() {
	DescribeTable("carries a frame whole, however it is split on the way",
		func(size int) {
			frame := &ipc.Frame{
				ID: "id", Args: []string{"codex", "Stop"}, Entry: ipc.MachineEntry, Dir: "/work dir",
				Env: []string{"HOME=/home/a"}, Parent: 42, Held: true, Payload: bytes.Repeat([]byte{0, 'x'}, size),
			}
			m, err := ipc.Read(iotest.HalfReader(bytes.NewReader(encode(frame.Message()))))
			Expect(err).NotTo(HaveOccurred())
			Expect(m.Frame()).To(Equal(frame))
		},
		Entry("empty", 0), Entry("small", 500), Entry("large", 3<<20),
	)

	It("has the layout that plugins are written against", func() {
		Expect(string(encode(ipc.Reply{Stdout: []byte("{}"), Exit: 2}.Message()))).To(Equal(
			"HF\x01r\x00\x00\x00\x18" + "\x00\x00\x00\x02{}" + "\x00\x00\x00\x00" +
				"\x00\x00\x00\x012" + "\x00\x00\x00\x05false"))
	})

	It("may have more fields than its reader knows", func() {
		m := ipc.Reply{Exit: 2, Summon: true}.Message()
		m.Fields = append(m.Fields, []byte("newer"))
		Expect(ipc.ReadReply(bytes.NewReader(encode(m)))).To(And(HaveField("Exit", 2), HaveField("Summon", true)))
	})

	DescribeTable("is refused",
		func(wire string, cause OmegaMatcher) {
			_, err := ipc.ReadReply(strings.NewReader(wire))
			Expect(err).To(cause)
		},
		Entry("if it is something else", "GET / HTTP/1.1\r\n", MatchError(ContainSubstring("malformed"))),
		Entry("from another version", "HF\x02r\x00\x00\x00\x00", MatchError(ContainSubstring("incompatible"))),
		Entry("before it is read, if it is too large", "HF\x01r\xff\xff\xff\xff", MatchError(ContainSubstring("33 MiB"))),
		Entry("if a field overruns it", "HF\x01r\x00\x00\x00\x04\x00\x00\x00\x09", MatchError(ContainSubstring("malformed"))),
		Entry("if it is cut off", "HF\x01r\x00\x00\x00\x08\x00\x00", MatchError(io.EOF)),
	)
})

var _ = It("passes on every variable that a host's adapter reads", func() {
	for _, host := range all.Hosts() {
		spec := host.Spec()
		Expect(append(ipc.Vars(), "")).
			To(And(ContainElements(spec.Vars), ContainElement(spec.ProfileVar), ContainElement(spec.ParentVar)))
		Expect(ipc.KeyVars()).To(ContainElements(host.Spec().KeyVars))
	}
})
