//go:build unix

package config_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"howett.net/plist"

	"halofy-agent/agent/config"
	"halofy-agent/agent/ipc"
)

func TestConfig(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "config")
}

const (
	server = "https://halofy.example.com"
	token  = "enroll" + "-me-0123456789"
	clean  = "server: " + server + "\nenroll_token: " + token + "\n"
)

func save(name, text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func file(text string) config.File { return config.File(save("agent.yaml", text)) }

func profile(format int, payload any) config.Profile {
	GinkgoHelper()
	data, err := plist.Marshal(payload, format)
	Expect(err).NotTo(HaveOccurred())
	return config.Profile(save("dev.halofy.agent.plist", string(data)))
}

func both(source string) config.Settings {
	return config.Settings{
		config.Server: {Value: server, Source: source}, config.EnrollToken: {Value: token, Source: source},
	}
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var _ = Describe("agent.yaml", func() {
	DescribeTable("means the same however it was saved",
		func(text string) {
			source := file(text)
			Expect(config.Merge(source)).To(Equal(both(string(source))))
		},
		Entry("plainly", clean),
		Entry("with CRLF and a byte-order mark", "\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n")),
		Entry("by Windows PowerShell", utf16(strings.ReplaceAll(clean, "\n", "\r\n"))),
		Entry("with other spellings", "Server: "+server+"/\nEnrollToken: ' "+token+"'"),
		Entry("with comments and blanks", "---\n# ours\n\n"+clean+"proxy:\nca-file: ''\n"),
	)

	DescribeTable("is refused with the cause, and without the token",
		func(text, cause string) {
			_, err := config.Merge(file(text))
			Expect(err).To(MatchError(SatisfyAll(ContainSubstring("agent.yaml"), ContainSubstring(cause))))
			Expect(err.Error()).NotTo(ContainSubstring(token[:12]))
		},
		Entry("a list for a value", clean+"proxy: [a, b]\n", "line 3"),
		Entry("no space after the colon", "enroll_token:"+token+"\n", "name: value"),
		Entry("an unknown name", clean+"sever: x\n", `"sever" is not a setting`),
		Entry("a name twice", clean+"Enroll-Token: other\n", "sets enroll_token twice"),
		Entry("a server without TLS", "server: http://halofy.example.com\n", "https"),
		Entry("too much", clean+strings.Repeat("# padding\n", 10_000), "over the limit of 64 KiB"),
	)

	It("may be missing or empty", func() {
		missing := config.File(filepath.Join(GinkgoT().TempDir(), "none"))
		Expect(config.Merge(missing, file(""), file("# later\n"))).To(BeEmpty())
	})
})

var _ = Describe("A configuration profile", func() {
	DescribeTable("is read, apart from the system's own keys",
		func(format int) {
			source := profile(format, map[string]any{
				"server": server, "enroll_token": token, "PayloadUUID": "0F3A", "PayloadVersion": 1,
			})
			Expect(config.Merge(source)).To(Equal(both(string(source))))
		},
		Entry("in binary", plist.BinaryFormat), Entry("in XML", plist.XMLFormat),
	)

	It("outranks the file, setting by setting", func() {
		high := profile(plist.BinaryFormat, map[string]any{"server": server, "enroll_token": ""})
		low := file("server: https://old.example.com\nenroll_token: " + token)
		Expect(config.Merge(high, low)).To(Equal(config.Settings{
			config.Server: {Value: server, Source: string(high)}, config.EnrollToken: {Value: token, Source: string(low)},
		}))
	})

	It("is refused with the cause", func() {
		Expect(config.Merge(profile(plist.XMLFormat, map[string]any{"proxy": true}))).Error().
			To(MatchError(ContainSubstring(`"proxy" is not text`)))
		Expect(config.Merge(config.Profile(save("cut.plist", "<plist><dict><key>server")))).Error().
			To(MatchError(ContainSubstring("is not a property list")))
	})
})

var _ = Describe("One account's service", func() {
	var place ipc.Place
	BeforeEach(func() {
		place = ipc.Place{Home: filepath.Dir(string(file(clean)))}
		for _, name := range config.Names() {
			GinkgoT().Setenv("HALOFY_"+strings.ToUpper(name), "")
		}
	})

	It("takes a flag over the environment, and that over the file", func() {
		Expect(config.Load(place, "")).To(Equal(both(place.Config())))
		GinkgoT().Setenv("HALOFY_SERVER", "https://env.example.com")
		Expect(config.Load(place, "")).To(HaveKeyWithValue(config.Server, HaveField("Source", "HALOFY_SERVER")))
		Expect(config.Load(place, server)).To(HaveKeyWithValue(config.Server, HaveField("Source", "--server")))
	})

	It("closes its file to other accounts, if there is one", func() {
		Expect(os.Chmod(place.Config(), 0o664)).To(Succeed())
		Expect(config.Protect(place)).To(Succeed())
		Expect(os.Stat(place.Config())).To(HaveField("Mode()", fs.FileMode(0o600)))
		Expect(config.Protect(ipc.Place{Home: GinkgoT().TempDir()})).To(Succeed())
	})
})

var _ = DescribeTable("What is shown holds no secret",
	func(proxy, shown string) {
		settings := both("here")
		settings[config.Proxy] = config.Setting{Value: proxy, Source: "there"}
		Expect(settings.Shown()).To(Equal(map[string]config.Setting{
			config.Server:      {Value: server, Source: "here"},
			config.EnrollToken: {Value: "********", Source: "here"},
			config.Proxy:       {Value: shown, Source: "there"},
		}))
		Expect(settings[config.EnrollToken].Value).To(Equal(token))
	},
	Entry(nil, "http://proxy.example.com:3128", "http://proxy.example.com:3128"),
	Entry(nil, "http://it:"+"p@ss/#1"+"@proxy.example.com", "http://********@proxy.example.com"),
	Entry(nil, "it:"+"pa://ss"+"@proxy.example.com", "********@proxy.example.com"),
)

var _ = DescribeTable("A token in the wrong place is refused, and not repeated",
	func(line string) {
		const secret = "abcdefghijklmnopqrstuvwxyz"
		_, err := config.Merge(file(strings.ReplaceAll(line, "TOKEN", "halofy_enroll_"+secret)))
		Expect(err).To(MatchError(And(ContainSubstring("enroll_token"), Not(ContainSubstring(secret[:4])))))
	},
	EntryDescription("%s"),
	Entry(nil, "server: TOKEN"),
	Entry(nil, "server: http://TOKEN"),
	Entry(nil, "ca_file: /etc/TOKEN"),
	Entry(nil, "proxy: TOKEN"),
	Entry(nil, "TOKEN: yes"),
)
