package footprint

import (
	"net/url"
	"slices"
	"strings"
)

// Addresses returns the URLs in the call's arguments and in its commands, sorted.
func (c *Call) Addresses() []string {
	urls := slices.Clone(c.URLs)
	for _, command := range c.Commands() {
		urls = append(urls, command.Addresses()...)
		for _, word := range arguments(command.Command) {
			if address := urlIn(word); address != "" {
				urls = append(urls, address)
			}
		}
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}

// urlIn returns the URL that a word is, or that it gives an option, or "".
func urlIn(word string) string {
	before, _, found := strings.Cut(word, "://")
	start := strings.LastIndexByte(before, '=') + 1
	if !found || start == len(before) || strings.ContainsAny(before, " \t\n/") {
		return ""
	}
	return word[start:]
}

// localFile returns the path of a file URL, or "".
func localFile(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return ""
}

// SplitURL reads only up to the end of the host, so that a flaw after it cannot
// hide the host. One that clients would read in different ways is left empty.
func SplitURL(address string) (scheme, host string) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(address), "://")
	if !found || strings.ContainsAny(scheme, "/?#") {
		scheme, rest = "", strings.TrimSpace(address)
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse("//" + rest[strings.LastIndexByte(rest, '@')+1:])
	if err == nil && !strings.Contains(rest, `\`) && !strings.Contains(parsed.Host, "$") {
		host = strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
	}
	return strings.ToLower(scheme), host
}
