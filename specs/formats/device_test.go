//go:build unix

package formats_test

import (
	"crypto/tls"
	"crypto/x509"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/formats"
	"halofy-agent/specs/rig"
)

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

var _ = ofEachRelease("The device's state", func(expected formats.Expected) {
	var device *rig.Device
	BeforeEach(func() {
		device = formats.NewDevice()
		DeferCleanup(func() {
			device.Kill()
			// Its companion follows, and must not write into the next spec's files.
			for _, path := range must(filepath.Glob(device.State() + "/companion/*.lock")) {
				lock := flock.New(path)
				Eventually(lock.TryLock).Should(BeTrue())
				Expect(lock.Unlock()).To(Succeed())
			}
		})
	})
	away := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}))
		DeferCleanup(server.Close)
		return server.URL
	}

	It("brings to the archive, once, all that was queued, spooled or not read yet", func() {
		server := started(formats.NewServer())
		archived := must(server.Events())
		Expect(expected.Settle(server.URL)).To(Succeed())
		Expect(device.Start()).To(Succeed())
		Expect(device.Agent("sync").Err()).To(Succeed())

		var arrived []string
		for _, e := range must(server.Events()) {
			isNew := !slices.ContainsFunc(archived, func(old rig.Archived) bool { return old.ID == e.ID })
			if isNew && e.Type != event.Decision {
				Expect(e.Person).To(Equal(formats.Ada))
				arrived = append(arrived, e.String())
			}
		}
		Expect(arrived).To(ConsistOf(expected.Unsent))
		Expect(device.State() + "/private/set-aside").NotTo(BeAnExistingFile())
	})

	It("still has its policy, receipts, exclusions, content and gateway while the server is away", func() {
		Expect(expected.Settle(away())).To(Succeed())
		denied := HaveField("Stdout", ContainSubstring("Use the pipeline."))
		keys := device.State() + "/private/gateway.json"
		secret, authority := gjson.Get(read(keys), "data.secret").Str, x509.NewCertPool()
		Expect(authority.AppendCertsFromPEM([]byte(read(device.State() + "/public/gateway.pem")))).To(BeTrue())

		By("deciding and capturing from the snapshot")
		spool := func() []string { return must(filepath.Glob(device.State() + "/companion/spool/*/*")) }
		spooled := len(spool())
		Expect(device.Session().Bash("terraform destroy", "")).To(denied)
		Expect(spool()).To(HaveLen(spooled + 1))

		Expect(device.Start()).To(Succeed())
		Expect(device.Session().Bash("terraform destroy", "")).To(denied)
		Expect(device.Agent("explain", expected.Denial).Stdout).To(ContainSubstring("no-terraform-destroy"))
		Expect(device.Agent("exclude").Stdout).To(ContainSubstring(device.Home("diary")))

		By("knowing a delivered skill by its list of files")
		skill := device.Home(".claude", "skills", "release", "SKILL.md")
		use := func() string { return device.Session().Tool("Read", rig.Fields{"file_path": skill}, "").Stdout }
		Expect(use()).To(BeEmpty())
		Expect(os.WriteFile(skill, []byte(read(skill)+"More.\n"), 0o600)).To(Succeed())
		Expect(use()).To(ContainSubstring("not as your organization published it"))

		By("putting content back from what it had fetched")
		for name := range expected.Delivered {
			Expect(os.Remove(device.Home(name))).To(Succeed())
		}
		Eventually(func(g Gomega) {
			device.Agent("sync")
			for name, text := range expected.Delivered {
				g.Expect(read(device.Home(name))).To(ContainSubstring(text))
			}
		}).Should(Succeed())

		By("answering with the certificate that hosts were told to trust")
		Eventually(func() error {
			address := gjson.Get(read(device.State()+"/public/gateway.json"), "data.address").Str
			conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: authority})
			if err != nil {
				return err
			}
			return conn.Close()
		}).Should(Succeed())
		Expect(gjson.Get(read(keys), "data.secret").Str).To(And(Equal(secret), Not(BeEmpty())))
	})

	It("gives every edited file its bytes back, and leaves no other", func() {
		Expect(expected.Settle(away())).To(Succeed())
		for name, text := range expected.Originals {
			Expect(read(device.Home(name))).NotTo(Equal(text), name)
		}
		Expect(device.Agent("uninstall", "all").Err()).To(Succeed())

		left := map[string]string{}
		Expect(fs.WalkDir(os.DirFS(device.Home()), ".", func(name string, entry fs.DirEntry, err error) error {
			settings := strings.HasPrefix(name, ".") && !strings.HasPrefix(name, ".config/") && filepath.Ext(name) != ".jsonl"
			if err == nil && settings && !entry.IsDir() {
				left[name] = read(device.Home(name))
			}
			return err
		})).To(Succeed())
		Expect(left).To(Equal(expected.Originals))
	})
})
