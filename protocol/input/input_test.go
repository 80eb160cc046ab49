package input_test

import (
	"encoding/pem"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"halofy-agent/protocol/input"
)

func TestInput(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "input")
}

func saved(text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "file")
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

var _ = Describe("An input", func() {
	It("is read up to its limit, and refused past it even if it has no end", func() {
		Expect(input.Read(strings.NewReader(strings.Repeat("a", 1024)), 1024)).To(HaveLen(1024))
		Expect(input.Read(rand.NewChaCha8([32]byte{}), 1024)).Error().To(MatchError("over the limit of 1 KiB"))
	})

	It("is named with its limit", func() {
		path := saved(strings.Repeat("a", input.MaxSmall+1))
		Expect(input.Token(path)).Error().To(MatchError(path + " is over the limit of 1 MiB"))
		Expect(input.File(path, 2048)).Error().To(MatchError(path + " is over the limit of 2 KiB"))
	})

	It("is told from one that is missing, or is no file", func() {
		dir := GinkgoT().TempDir()
		Expect(input.File(filepath.Join(dir, "none"), 1024)).Error().To(MatchError(fs.ErrNotExist))
		Expect(input.File(dir, 1024)).Error().To(MatchError(HaveSuffix("not a regular file")))
	})

	It("keeps its bytes if it has no byte-order mark", func() {
		Expect(input.Text(saved("caf\xe9\r\n"), 1024)).To(BeEquivalentTo("caf\xe9\r\n"))
	})

	It("is cut if a program prints it, and the program does not notice", func() {
		out := input.Head{Limit: 1024}
		Expect(fmt.Fprint(&out, strings.Repeat("a", 1024))).To(Equal(1024))
		Expect(out.Err()).To(Succeed())
		Expect(fmt.Fprint(&out, "more")).To(Equal(4))
		Expect(out.String()).To(Equal(strings.Repeat("a", 1024)))
		Expect(out.Err()).To(MatchError(input.TooLarge(1024)))
	})
})

var _ = DescribeTable("A token and a certificate are the same", func(save func(string) string) {
	Expect(input.Token(saved(save("halofy_example\n")))).To(Equal("halofy_example"))

	server := httptest.NewTLSServer(nil)
	defer server.Close()
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	clean, err := input.Roots(saved(certificate))
	Expect(err).NotTo(HaveOccurred())
	Expect(input.Roots(saved(save(certificate)))).To(Satisfy(clean.Equal))
},
	Entry("with CRLF", func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }),
	Entry("with a byte-order mark", func(text string) string { return "\ufeff" + text }),
	Entry("in UTF-16, as PowerShell redirects", utf16(unicode.LittleEndian)),
	Entry("in big-endian UTF-16", utf16(unicode.BigEndian)),
	Entry("among empty lines", func(text string) string { return "\n\n" + text + " \n\n" }),
	Entry("with no last line end", strings.TrimSpace),
)
