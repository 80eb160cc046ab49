package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

const (
	maxMailbox = 64
	maxDomain  = 255
)

// Addresses that are nobody's: those of roles and programs, and what manuals write.
const (
	roleMailboxes = " git hg root admin noreply no-reply donotreply do-not-reply postmaster hostmaster webmaster abuse" +
		" mailer-daemon security support info help contact sales hello team dev opensource oss license licensing legal" +
		" privacy bugs conduct user username name email you your.name yourname me someone somebody nobody foo bar test" +
		" example sample mock bot ubuntu ec2-user deploy postgres "
	nobodysDomains = " example.com example.org example.net example.edu domain.com yourdomain.com mydomain.com foo.com" +
		" bar.com test.com host.com openssh.com libssh.org gserviceaccount.com amazonaws.com googlegroups.com sentry.io "
	// fileEndings are also countries' and companies' domains, as in settings@prod.py.
	fileEndings = " py sh md rs so ps pm mk ml tf cc zip mov java data next map new name id "
)

// emails finds the addresses around each sign, which is @ or its escape in a URL.
func emails(sc *scan, sign string) {
	text := sc.text
	for at := 0; ; {
		next := strings.Index(text[at:], sign)
		if next < 0 {
			return
		}
		mark := at + next
		at = mark + len(sign)
		start := mailboxStart(text, mark)
		if inEscape(text, start) {
			continue // it is found once that is undone
		}
		end := at + len(strings.TrimRight(text[at:skip(text, at, maxDomain, inDomain)], ".-"))
		if start < mark && isAddress(text[start:mark], text[at:end]) && !isLogin(text, start, end) {
			at = sc.addPersonal(kindEmail, start, end)
		}
	}
}

// mailboxStart goes back from the sign to the mailbox's first letter or digit. A letter may have an accent.
func mailboxStart(text string, mark int) int {
	start := mark
	for at := mark; at > 0 && mark-at < maxMailbox; {
		r, width := utf8.DecodeLastRuneInString(text[:at])
		if at -= width; isAlnum(text[at]) || width == 2 && unicode.Is(unicode.Latin, r) {
			start = at
		} else if !inMailbox(text[at]) {
			break
		}
	}
	return start
}

func inMailbox(c byte) bool {
	return isName(c) || c == '+' || c == '\''
}

func inDomain(c byte) bool { return isAlnum(c) || c == '-' || c == '.' }

// inEscape reports whether the byte at an offset is the rest of a JSON escape or terminal colour.
func inEscape(text string, at int) bool {
	if byteAt(text, at-1) == '\\' {
		_, width := escapeAt(text[at-1:])
		return width > 0
	}
	return strings.HasSuffix(text[:at], "\x1b[") || strings.HasSuffix(text[:at], `\u001b[`)
}

func isAddress(mailbox, domain string) bool {
	dot := strings.LastIndexByte(domain, '.')
	if dot < 1 || !isLetter(byteAt(domain, dot+1)) || strings.Contains(domain, "..") {
		return false
	}
	mailbox, domain = strings.ToLower(mailbox), strings.ToLower(domain)
	owner := domain[strings.LastIndexByte(domain[:dot], '.')+1:]
	// The id of a message in an archive, or the name of an algorithm of SSH.
	generated := len(mailbox) >= 32 && isRandom(mailbox) || strings.HasPrefix(mailbox, "ssh-")
	return !generated && !inList(roleMailboxes, mailbox) && !inList(nobodysDomains, owner) &&
		!strings.HasPrefix(domain, "example.") && !strings.HasPrefix(domain, "lists.") && isPublic(domain)
}

// isPublic reports whether a domain can be on the internet. One that ends like a file has to be like firm.co.id.
func isPublic(domain string) bool {
	last := domain[strings.LastIndexByte(domain, '.')+1:]
	suffix, listed := publicsuffix.PublicSuffix(domain)
	nested := suffix != last
	return (listed || nested) && (nested || !inList(fileEndings, last))
}

// isLogin holds for the user and host of a URL, scp or ssh, for a home folder, and for a call in code.
func isLogin(text string, start, end int) bool {
	word := text[skipBack(text, start, maxLook, func(c byte) bool { return isBare(c) && c != '/' }):start]
	before := text[:start-len(word)]
	switch next := byteAt(text, end); {
	case next == '(' || next == '_', next == ':' && oneOf(byteAt(text, end+1), "/~"):
		return true
	case strings.HasSuffix(before, "://") && !strings.ContainsAny(word, "?,;"):
		return true
	}
	return word == "" && (strings.HasSuffix(before, "/home/") || strings.HasSuffix(before, "/Users/") ||
		strings.HasSuffix(before, "ssh "))
}

// inList reports whether a list, with a space on either side of each word, has one.
func inList(list, word string) bool { return strings.Contains(list, " "+word+" ") }
