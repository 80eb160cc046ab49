package detect

import "strings"

// maxCommand is how far after a program's name its flags are looked for.
const maxCommand = 2048

// passwordFlag is a flag that takes a password, though its name does not say so.
type passwordFlag struct {
	program string // or the start of the names of a family, such as mysql for mysqldump
	flags   []string
	joined  bool // the value counts only when it is in the same word
	pair    bool // the value is user:password
}

var passwordFlags = []passwordFlag{
	{program: "mysql", flags: []string{"-p"}, joined: true},
	{program: "mariadb", flags: []string{"-p"}, joined: true},
	{program: "curl ", flags: []string{"--user", "--proxy-user", "-u", "-U", "-su", "-sSu"}, pair: true},
	{program: "sshpass ", flags: []string{"-p"}},
	{program: "redis-cli ", flags: []string{"-a"}},
	{program: "mongosh ", flags: []string{"-p"}},
	{program: "mongodump ", flags: []string{"-p"}},
	{program: "docker login ", flags: []string{"-p"}},
	{program: "podman login ", flags: []string{"-p"}},
	{program: "az login ", flags: []string{"-p"}},
	{program: "sqlcmd ", flags: []string{"-P"}},
	{program: "ldapsearch ", flags: []string{"-w"}},
	{program: "zip -", flags: []string{"-P"}},
	{program: "openssl ", flags: []string{"pass:"}, joined: true},
}

func programLeads() (leads []string) {
	for _, p := range passwordFlags {
		leads = append(leads, p.program)
	}
	return leads
}

// programFlags finds passwords on the command lines of known programs.
func programFlags(sc *scan, at int) int {
	for i := range passwordFlags {
		if p := &passwordFlags[i]; strings.HasPrefix(sc.text[at:], p.program) {
			p.read(sc, at)
		}
	}
	return 0
}

func (p *passwordFlag) read(sc *scan, at int) {
	text := sc.text[:min(len(sc.text), at+maxCommand)]
	i := at + 1
	defer func() { sc.effort += (i - at) * readByteCost }()
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i = skip(text, i+1, 1, func(c byte) bool { return c == '\r' })
		case oneOf(c, "\n|;&"), c == p.program[0] && strings.HasPrefix(text[i:], p.program):
			return // where the program is named again, that lead reads on
		case isQuote(c):
			i = max(i, closingQuote(text, i))
		case isSpace(text[i-1]) && p.flag(sc, i):
			return // a second -p belongs to the command that sshpass runs
		}
	}
}

// flag reports whether one of the flags is at an offset, and adds its password.
func (p *passwordFlag) flag(sc *scan, at int) bool {
	for _, flag := range p.flags {
		from := at + len(flag)
		if !strings.HasPrefix(sc.text[at:], flag) || byteAt(sc.text, from) == '-' {
			continue
		}
		if !p.joined {
			from = skip(sc.text, from, maxGap, func(c byte) bool { return isBlank(c) || c == '=' })
		}
		start, end, quoted := valueAt(sc.text, from)
		if p.pair {
			start, end = secretOfPair(sc.text, start, end, quoted)
		}
		if !isStandIn(sc.text[start:end]) && (quoted || sc.text[start] != '-') {
			sc.add(kindPassword, start, end)
		}
		return true
	}
	return false
}

// secretOfPair narrows user:password to the password, or to the user when that is a key and has no password.
func secretOfPair(text string, start, end int, quoted bool) (int, int) {
	user, password, ok := strings.Cut(text[start:end], ":")
	switch {
	case !ok || user+":" == placeholderStart:
		return end, end
	case password == "" && isRandom(user):
		return start, end - 1
	case quoted:
		return end - len(password), end
	}
	start, end, _ = valueAt(text, end-len(password))
	return start, end
}
