package detect

import "strings"

// headerValue returns where the value starts after a header's name, as it is written on the wire or in code, or -1.
func headerValue(text string, end int) int {
	if end < 0 {
		return -1
	}
	at, joint := afterJoint(text, end)
	if at < 0 || joint == blank || joint == markup || joint == call {
		return -1
	}
	if isQuote(byteAt(text, at)) {
		at++
	}
	return min(at, len(text))
}

func isCredential(c byte) bool { return isName(c) || isBase64(c) || oneOf(c, "~%:|@") }

// authorization finds the credential in an Authorization header, and leaves its scheme.
func authorization(sc *scan, at int) int {
	start := headerValue(sc.text, afterAny(sc.text, at, "authorization"))
	if start < 0 {
		return 0
	}
	scheme := afterAny(sc.text, start, "bearer ", "basic ", "token ", "api-token ", "apikey ", "api-key ", "key ", "bot ",
		"negotiate ", "ntlm ", "ssws ", "oauth ")
	start = skipBlanks(sc.text, max(start, scheme))
	end := skip(sc.text, start, len(sc.text), isCredential)
	value := strings.TrimRight(sc.text[start:end], ".")
	likely := isRandom(value) && !isSelector(value) && byteAt(sc.text, end) != '('
	plausible := len(value) > 6 && isMixed(value) || len(value) >= 12 && !isLabel(value)
	if (likely || scheme >= 0 && plausible) && !isStandIn(value) {
		sc.add(kindAuthorization, start, start+len(value))
	}
	return end
}

// bearer finds a bearer token away from its header.
func bearer(sc *scan, at int) int {
	start := afterAny(sc.text, at, "bearer ")
	if start < 0 {
		return 0
	}
	value := strings.TrimRight(sc.text[start:skip(sc.text, start, len(sc.text), isCredential)], ".")
	if len(value) >= 16 && isRandom(value) {
		sc.add(kindAuthorization, start, start+len(value))
	}
	return 0
}

// cookie finds the pairs of a Cookie or Set-Cookie header. Any of them may be the session, so all go.
func cookie(sc *scan, at int) int {
	text := sc.text
	start := headerValue(text, afterAny(text, at, "cookie"))
	if start < 0 {
		return 0
	}
	end, worth := start, false
	for next := start; ; {
		equals := skip(text, next, maxLook, isName)
		if equals == next || byteAt(text, equals) != '=' {
			break
		}
		end = skip(text, equals+1, len(text), func(c byte) bool { return isBare(c) && c != ';' })
		value := text[equals+1 : end]
		worth = worth || len(value) >= 6 && isMixed(value) && !isStandIn(value)
		if byteAt(text, end) != ';' {
			break
		}
		next = skipBlanks(text, end+1)
	}
	if worth {
		sc.add(kindCookie, start, end)
	}
	return end
}

// urlCredentials finds the password in scheme://user:password@host, or a token in the place of the user.
func urlCredentials(sc *scan, at int) int {
	start := at + len("://")
	end := skip(sc.text, start, len(sc.text), func(c byte) bool { return isBare(c) && !oneOf(c, "/<>") })
	// People do not escape the / # ? and @ in their passwords. A number after the colon is a port, though.
	if _, after, ok := strings.Cut(sc.text[start:end], ":"); ok && !strings.Contains(after, "@") {
		if port := skip(after, 0, len(after), isDigit); port > 0 && !isAlnum(byteAt(after, port)) || after == "" ||
			sc.text[start] == '[' {
			return 0
		}
		more := sc.text[end:skip(sc.text, end, maxName, func(c byte) bool { return isBare(c) && c != ':' })]
		end += strings.IndexByte(more, '@') + 1
	}
	sign := strings.LastIndexByte(sc.text[start:end], '@')
	if sign < 0 {
		return 0
	}
	user, password, _ := strings.Cut(sc.text[start:start+sign], ":")
	if strings.ContainsAny(user, "?#,[") {
		return 0
	}
	if len(user) >= 20 && isRandom(user) && !isStandIn(user) && (password == "" || password == "x-oauth-basic") {
		sc.add(kindToken, start, start+len(user))
	} else if !isStandIn(password) {
		sc.add(kindPassword, start+len(user)+1, start+sign)
	}
	return 0
}

// dataSource finds the password in user:password@tcp(host), which is how Go programs name a MySQL database.
func dataSource(sc *scan, at int) int {
	start := skipBack(sc.text, at, maxLook, isBare)
	if _, password, _ := strings.Cut(sc.text[start:at], ":"); !isStandIn(password) {
		sc.add(kindPassword, at-len(password), at)
	}
	return 0
}

// awsSecret finds the secret half of an AWS key. It has no prefix, but is nearly always close after the other.
func awsSecret(sc *scan, at int) int {
	const idLength, secretLength = 20, 40
	text := sc.text
	id := text[at:skip(text, at, idLength+1, isAlnum)]
	if len(id) != idLength || some(id, isLower) {
		return 0
	}
	for from, limit := at+idLength, min(len(text), at+maxLook); from < limit; from++ {
		end := skip(text, from, maxLook, func(c byte) bool { return isBase64(c) && c != '=' })
		if key := text[from:end]; len(key) == secretLength && some(key, isUpper) && isRandom(key) {
			sc.add(kindSecret, from, end)
			break
		}
		from = end
	}
	return 0
}
