package sso_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/server/sso"
)

func TestSSO(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sso")
}

var _ = It("refuses a private Google account that has an address of the organization", func() {
	config := sso.Config{Issuer: "https://accounts.google.com", Domains: []string{"example.com"}}
	said := map[string]any{"email": "ada@example.com", "email_verified": true}
	Expect(sso.Judge(config, said)).To(MatchError(ContainSubstring("your work account")))
	said["hd"] = "example.com"
	Expect(sso.Judge(config, said)).To(Succeed())
})
