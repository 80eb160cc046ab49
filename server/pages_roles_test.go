package server_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// crawl returns the pages that links lead to from the front page, and at most a few that differ only in their query.
func (b *browser) crawl() (links []string, text string) {
	GinkgoHelper()
	links, variants := []string{"/"}, map[string]int{}
	for i := 0; i < len(links); i++ {
		page := b.open(links[i])
		Expect(page).To(beOK(), links[i])
		text += page.Body
		for _, match := range regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`).FindAllStringSubmatch(page.Body, -1) {
			link := html.UnescapeString(match[1])
			if path, _, _ := strings.Cut(link, "?"); !slices.Contains(links, link) && variants[path] < 3 {
				links, variants[path] = append(links, link), variants[path]+1
			}
		}
	}
	return links, text
}

var _ = onEachDatabase("The console, at every address that an owner is shown", func(w *world) {
	It("shows each role no more than it holds, and lets none act that cannot manage", func() {
		w.twoTeams()
		signedIn := func(email, role string) *browser {
			w.do("people add " + email + " --team acme/eng")
			w.do("roles set " + email + " " + role)
			return w.browser(email)
		}
		links, all := signedIn("owner@example.com", "owner --content").crawl()
		Expect(len(links)).To(BeNumerically(">", 40))
		Expect(strings.Contains(all, "outside-secret") && strings.Contains(all, "outside-laptop")).To(BeTrue())

		stranger := w.newBrowser()
		for _, link := range links {
			stranger.open(link)
			Expect(stranger.at.Path).To(Equal("/signin"), link)
		}
		for _, r := range []struct {
			role, hidden string
			manages      bool
		}{
			{"member", `side-(secret|laptop|rule)`, false},
			{"auditor", `side-secret`, false},
			{"admin", `side-secret`, true},
			{"owner --team acme/eng --content", `outside-(secret|laptop|rule)`, true},
		} {
			b := signedIn(strings.Fields(r.role)[0]+"2@example.com", r.role)
			for _, link := range links {
				page := b.open(link)
				Expect(page.Status).To(BeNumerically("<", 500), "%s as %s", link, r.role)
				Expect(regexp.MustCompile(r.hidden).FindString(page.Body)).To(BeEmpty(), "%s as %s", link, r.role)
				if strings.HasPrefix(link, "/do/") {
					Expect(b.submit(link, url.Values{"csrf": {""}}).Status).To(Equal(http.StatusForbidden), link)
					readsOnly := link == "/do/verify" && r.role == "auditor"
					Expect(r.manages || readsOnly || b.submit(link, url.Values{}).Status == http.StatusForbidden).To(
						BeTrue(), "%s as %s", link, r.role)
				}
			}
		}
	})
})
