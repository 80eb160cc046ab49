package detect_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/detect"
)

var _ = Describe("CredentialFile", func() {
	for name := range strings.FieldsSeq(`.env app/.env.production prod.env .ENV ~/.ssh/id_ed25519 ~/.ssh/work
		~/.aws/credentials C:\Users\me\.aws\credentials ~/.aws/x/../credentials .netrc .npmrc .pypirc .pgpass
		.git-credentials ~/.kube/config ~/.docker/config.json ~/.config/gcloud/credentials.db ~/.config/gh/hosts.yml
		~/.azure/msal_token_cache.json tls.pem tls.key a.p12 prod.tfvars terraform.tfstate ~/.claude/.credentials.json
		~/.codex/auth.json /etc/shadow /proc/self/environ /proc/*/environ .env* .e* ~/.ssh/* ~/.aws/* *.pem id_*`) {
		It("knows "+name, func() { Expect(detect.CredentialFile(name)).To(BeTrue()) })
	}
	for name := range strings.FieldsSeq(`.env.example .env.local.sample env.go ~/.ssh/id_rsa.pub ~/.ssh/*.pub ~/.ssh/config
		~/.ssh/known_hosts ~/.aws/config config.json src/auth.json key.go main.tf css/shadow . / * *.json src/* **/*.go [`) {
		It("leaves "+name, func() { Expect(detect.CredentialFile(name)).To(BeFalse()) })
	}
})

var _ = DescribeTable("Binary",
	func(body string, want bool) {
		Expect(detect.Binary([]byte(strings.ReplaceAll(body, "§", strings.Repeat("QUJD", 20))))).To(Equal(want))
	},
	Entry("a NUL", "a\x00b", true),
	Entry("a NUL in JSON", `{"stdout":"a\u0000b"}`, true),
	Entry("invalid UTF-8", "a\xffb", true),
	Entry("Claude's Read of an image", `{"type":"image","file":{"base64":"§","type":"image/png"}}`, true),
	Entry("a document block", `[{"source":{"type":"base64","media_type":"application/pdf","data":"§"}}]`, true),
	Entry("an MCP image", `{"content":[{"type":"image","data":"§","mimeType":"image/png"}]}`, true),
	Entry("the same in a string", `"[{\"data\":\"§\",\"mimeType\":\"image/png\"}]"`, true),
	Entry("a data URL", `{"image_url":"data:image/png;base64,§"}`, true),
	Entry("nothing", "", false),
	Entry("coloured output", "\x1b[31mfailed\x1b[0m é", false),
	Entry("code that writes a NUL", `{"content":"x = '\\u0000'"}`, false),
	Entry("data that is not said to be a file", `{"data":"§"}`, false),
)
