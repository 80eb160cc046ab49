package mdm_test

import (
	"encoding/xml"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"howett.net/plist"

	"halofy-agent/agent/config"
	"halofy-agent/hosts/edit"
	"halofy-agent/packaging/mdm"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
)

func TestMDM(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "mdm")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// awkward means something to XML, YAML, Jinja, PowerShell, printf and the shell.
const awkward = `a"b'c’ <d>&amp;]]> {{ 7*7 }} {% e %} $(echo f) $g ` + "`h`" + ` \n %s #i: é😀\`

const server, proxy = "https://halofy.example.com", "http://ada:p$ss&'w@proxy.example.com:3128"

// filled returns a system's files by name, and the values that they should hold.
func filled(system mdm.System) (files map[string]mdm.File, values map[string]string) {
	ca := "/etc/" + awkward
	if system == mdm.Windows {
		ca = `C:\` + awkward
	}
	files = map[string]mdm.File{}
	settings := mdm.Settings{Server: server, EnrollToken: awkward, CAFile: ca, Proxy: proxy}
	for _, file := range must(mdm.Files(system, settings)) {
		files[file.Name] = file
	}
	return files, map[string]string{"server": server, "enroll_token": awkward, "ca_file": ca, "proxy": proxy}
}

// asAgentReads returns the settings in an agent.yaml.
func asAgentReads(path string) map[string]string {
	values := map[string]string{}
	for name, setting := range must(config.Merge(config.File(path))) {
		values[name] = setting.Value
	}
	return values
}

// shell runs a script with one of its paths moved.
func shell(script mdm.File, path, to string) string {
	GinkgoHelper()
	sh := exec.Command("/bin/sh")
	sh.Env, sh.Stdin = []string{}, strings.NewReader(strings.ReplaceAll(string(script.Content), path, to))
	return string(must(sh.CombinedOutput()))
}

var _ = Describe("The files for Linux", func() {
	It("give the agent every value as it was", func() {
		files, values := filled(mdm.Linux)
		dir := GinkgoT().TempDir()
		Expect(mdm.Write(dir, []mdm.File{files["agent.yaml"]})).To(Succeed())
		Expect(asAgentReads(filepath.Join(dir, "agent.yaml"))).To(Equal(values))
	})

	It("have a playbook that copies the settings unseen, and never reads them as a template", func() {
		files, _ := filled(mdm.Linux)
		var plays []struct{ Tasks []map[string]any }
		Expect(yaml.Unmarshal(files["playbook.yml"].Content, &plays)).To(Succeed())
		Expect(plays[0].Tasks).To(ContainElement(And(
			HaveKeyWithValue("ansible.builtin.copy",
				And(HaveKeyWithValue("src", "agent.yaml"), HaveKeyWithValue("mode", "0600"))),
			HaveKeyWithValue("no_log", true), HaveKeyWithValue("diff", false))))
	})
})

var _ = Describe("The files for macOS", func() {
	read := func(file mdm.File) (profile edit.Tree, settings map[string]string) {
		var tree map[string]any
		Expect(plist.Unmarshal(file.Content, &tree)).To(Equal(plist.XMLFormat))
		profile, settings = tree, map[string]string{}
		forced := profile.Get("PayloadContent", 0, "PayloadContent",
			"dev.halofy.agent", "Forced", 0, "mcx_preference_settings")
		for name, value := range forced.(map[string]any) {
			settings[name] = value.(string)
		}
		return profile, settings
	}

	It("have a device profile with every value, that keeps the jobs switched on", func() {
		files, values := filled(mdm.MacOS)
		profile, settings := read(files["halofy-agent-with-secrets.mobileconfig"])
		Expect(settings).To(Equal(values))
		Expect(profile.Get("PayloadScope")).To(Equal("System"))
		Expect(profile.Get("PayloadContent", 1, "PayloadType")).To(Equal("com.apple.servicemanagement"))
		Expect(profile.Get("PayloadContent", 1, "Rules", 0)).To(And(
			HaveKeyWithValue("RuleType", "LabelPrefix"), HaveKeyWithValue("RuleValue", "halofy-agent")))
	})

	It("keep the secrets out of the usual profile, and in a file for root alone", func() {
		files, values := filled(mdm.MacOS)
		_, settings := read(files["halofy-agent.mobileconfig"])
		Expect(settings).To(Equal(map[string]string{config.Server: server, config.CAFile: values[config.CAFile]}))

		dir := filepath.Join(GinkgoT().TempDir(), "halofy")
		Expect(shell(files["configure.sh"], "/etc/halofy", dir)).To(BeEmpty())
		Expect(asAgentReads(filepath.Join(dir, "agent.yaml"))).To(Equal(values))
		Expect(must(os.Stat(filepath.Join(dir, "agent.yaml"))).Mode()).To(Equal(fs.FileMode(0o600)))
	})

	DescribeTable("have an extension attribute that sums up doctor's report",
		func(report any, want string) {
			files, _ := filled(mdm.MacOS)
			agent := filepath.Join(GinkgoT().TempDir(), "agent")
			if report != nil {
				var text strings.Builder
				Expect(command.JSON(&text, report)).To(Succeed())
				script := "#!/bin/sh\n/bin/cat <<'END'\n" + text.String() + "END\nexit 1"
				Expect(os.WriteFile(agent, []byte(script), 0o700)).To(Succeed())
			}
			Expect(shell(files["extension-attribute.sh"], "/Library/Halofy/bin/halofy-agent", agent)).
				To(Equal("<result>" + want + "</result>\n"))
		},
		EntryDescription("%[2]s"),
		Entry(nil, nil, "not installed"),
		Entry(nil, "panic", "no report"),
		Entry(nil, map[string]any{"ok": true, "findings": []protocol.Finding{
			{Code: "clock.wrong", Status: "warning"},
		}}, "ok"),
		Entry(nil, map[string]any{"ok": false, "findings": []protocol.Finding{
			{Code: "service.down", Status: "failed"},
			{Code: "clock.right", Status: "ok", Message: "</result>\n\"status\": \"failed\""},
			{Code: "hooks.missing", Status: "failed", Account: "ada"},
			{Code: "hooks.missing", Status: "failed", Account: "bo"},
		}}, "failed: service.down hooks.missing"),
	)
})

var _ = Describe("The files for Windows", func() {
	type element struct {
		ID        string `xml:"id,attr"`
		ValueName string `xml:"valueName,attr"`
		Value     string `xml:"value,attr"`
	}

	It("have a machine policy for each setting, with all its texts", func() {
		files, _ := filled(mdm.Windows)
		var admx struct {
			Policies []struct {
				Name  string  `xml:"name,attr"`
				Class string  `xml:"class,attr"`
				Key   string  `xml:"key,attr"`
				Text  element `xml:"elements>text"`
			} `xml:"policies>policy"`
		}
		var adml struct {
			Strings       []element `xml:"resources>stringTable>string"`
			Presentations []element `xml:"resources>presentationTable>presentation"`
		}
		Expect(xml.Unmarshal(files["halofy-agent.admx"].Content, &admx)).To(Succeed())
		Expect(xml.Unmarshal(files["en-US/halofy-agent.adml"].Content, &adml)).To(Succeed())
		Expect(admx.Policies).To(HaveLen(len(config.Names())))
		for i, name := range config.Names() {
			Expect(admx.Policies[i]).To(And(HaveField("Name", name), HaveField("Class", "Machine"),
				HaveField("Key", `SOFTWARE\Policies\Halofy\Agent`), HaveField("Text", element{ID: name, ValueName: name})))
		}
		tables := map[string][]element{"string": adml.Strings, "presentation": adml.Presentations}
		references := regexp.MustCompile(`\$\((\w+)\.(\w+)\)`).
			FindAllStringSubmatch(string(files["halofy-agent.admx"].Content), -1)
		Expect(references).To(HaveLen(len(adml.Strings) + len(adml.Presentations)))
		for _, reference := range references {
			Expect(tables[reference[1]]).To(ContainElement(HaveField("ID", reference[2])))
		}
	})

	It("have a form with every value, for the installer and as a policy", func() {
		files, values := filled(mdm.Windows)
		form := string(files["intune.txt"].Content)
		properties, policies := map[string]string{}, map[string]string{}
		line := regexp.MustCompile(`(?m)^/qn.*`).FindString(form)
		for _, property := range regexp.MustCompile(` ([A-Z_]+)="((?:[^"]|"")*)"`).FindAllStringSubmatch(line, -1) {
			properties[strings.ToLower(property[1])] = strings.ReplaceAll(property[2], `""`, `"`)
		}
		for _, row := range regexp.MustCompile(`~HalofyAgent/(\w+)\nValue: +<enabled/>(.*)`).FindAllStringSubmatch(form, -1) {
			var data element
			Expect(xml.Unmarshal([]byte(row[2]), &data)).To(Succeed())
			Expect(data.ID).To(Equal(row[1]))
			policies[data.ID] = data.Value
		}
		Expect(properties).To(Equal(values))
		Expect(policies).To(Equal(values))
	})
})

var _ = Describe("Every system's files", func() {
	It("are closed to others exactly if they hold a secret", func() {
		for _, system := range mdm.Systems() {
			dir := GinkgoT().TempDir()
			files := must(mdm.Files(system, mdm.Settings{Server: server, EnrollToken: "hush", Proxy: "http://a:hush@proxy"}))
			Expect(mdm.Write(dir, files)).To(Succeed())
			for _, file := range files {
				closed := must(os.Stat(file.Path(dir))).Mode()&0o077 == 0
				Expect(closed).To(Equal(strings.Contains(string(file.Content), "hush")), file.Name)
			}
		}
	})

	DescribeTable("refuse what devices would, without quoting it",
		func(system mdm.System, settings mdm.Settings, cause string) {
			settings.Server = server
			_, err := mdm.Files(system, settings)
			Expect(err).To(MatchError(And(ContainSubstring(cause), Not(ContainSubstring("hush")))))
		},
		Entry("two lines", mdm.Linux, mdm.Settings{EnrollToken: "hush\nserver: x"}, "enroll_token must be one line"),
		Entry("broken text", mdm.MacOS, mdm.Settings{CAFile: "/hush\xff"}, "ca_file must be one line"),
		Entry("too much", mdm.Windows, mdm.Settings{EnrollToken: strings.Repeat("hush", 256)}, "at most 1023"),
		Entry("a relative path", mdm.Linux, mdm.Settings{CAFile: "hush.pem"}, "full path"),
		Entry("another system's path", mdm.Windows, mdm.Settings{CAFile: "/etc/hush.pem"}, `C:\ProgramData`),
		Entry("a raw password", mdm.Linux, mdm.Settings{Proxy: "http://a:hush/#@proxy"}, "percent-encode"),
	)

	It("come as samples that anyone may read", func() {
		dir := GinkgoT().TempDir()
		Expect(mdm.WriteSamples(dir)).To(Succeed())
		Expect(asAgentReads(filepath.Join(dir, "linux/agent.yaml"))).To(HaveKeyWithValue(config.Server, server))
		for _, name := range []string{"macos/configure.sh", "windows/intune.txt", "hosts/linux/codex/requirements.toml"} {
			Expect(must(os.Stat(filepath.Join(dir, name))).Mode()).To(Equal(fs.FileMode(0o644)))
		}
	})
})
