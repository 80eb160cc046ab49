package simulator

import (
	"html"
	"regexp"
	"slices"
	"time"

	"halofy-agent/specs/fleet"
)

// Page is an address of the console, and how long it took each time that it was opened.
type Page struct {
	Link  string
	Times Times
}

// Crawl opens fleet.Pages, some more, and one of every kind that links lead to from there, each a few times.
func Crawl(v *fleet.Visitor, times int, more ...string) (pages []Page, err error) {
	anchor := regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`)
	// Two links are of one kind if they differ only in their ids, and in the values of their parameters.
	particulars, kinds := regexp.MustCompile(`/[^/?]*[\d@_][^/?]*|=[^&]*`), map[string]bool{}
	kinds["/me/export"] = true // a download of all that a person has, and no page
	for links := append(fleet.Pages(), more...); len(links) > 0; links = links[1:] {
		page := Page{Link: links[0]}
		if slices.ContainsFunc(pages, func(p Page) bool { return p.Link == page.Link }) {
			continue
		}
		var text string
		for range times {
			start := time.Now()
			if text, err = v.Open(page.Link); err != nil {
				return nil, err
			}
			page.Times = append(page.Times, time.Since(start))
		}
		pages = append(pages, page)
		for _, match := range anchor.FindAllStringSubmatch(text, -1) {
			link := html.UnescapeString(match[1])
			if kind := particulars.ReplaceAllString(link, "*"); !kinds[kind] {
				kinds[kind], links = true, append(links, link)
			}
		}
	}
	return pages, nil
}
