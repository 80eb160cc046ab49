package detect

import "strings"

// assigned is a name that holds a secret. What is left to judge is whether its value is one, or code.
type assigned struct {
	text  string
	begin int
	name  string
	kind  string
	joint joint
}

func (a *assigned) isFlag() bool { return a.name[0] == '-' }

// isVariable holds for the names of environment variables.
func (a *assigned) isVariable() bool { return !some(a.name, isLower) }

// isParameter holds in query strings and connection strings.
func (a *assigned) isParameter() bool {
	before := byteAt(a.text, a.begin-1)
	return a.joint == tight && (oneOf(before, "?&") || before == ';' && !strings.Contains(a.name, "."))
}

// isCramped holds in a list without spaces, as in minified code or the options of a mount.
func (a *assigned) isCramped(start int) bool {
	return oneOf(byteAt(a.text, a.begin-1), "{},;(") && !isBlank(a.text[start-1]) && !a.isParameter()
}

// isEcho holds for a constant that spells its own name, as in REFRESH_TOKEN = "refresh_token".
func (a *assigned) isEcho(value string) bool {
	name, value := strings.ToLower(compact(a.name)), strings.ToLower(compact(value))
	return len(name) > len("password") && len(value) > len("password") &&
		(strings.HasSuffix(name, value) || strings.HasSuffix(value, name) && len(value) <= len(name)+len("ext"))
}

// literal judges a value in quotes.
func (a *assigned) literal(value string) bool {
	// In print("password: " + p + "\n") the quote closes a string, and what follows is code.
	code := oneOf(value[0], " ,+).;]}") && (strings.Contains(value, " ") || oneOf(value[len(value)-1], "+(,[:"))
	switch {
	case code, a.kind != kindPassword && strings.Contains(value, `\`), a.isEcho(value):
		return false
	case a.joint == call:
		return isMixed(value) && !strings.Contains(value, " ") && (a.kind == kindPassword || isRandom(value))
	case a.joint == comma && !a.isFlag() && !a.isVariable(), a.joint == blank && !a.isFlag() && !a.isVariable():
		return isRandom(value) && !strings.Contains(value, " ")
	case a.joint == comma && !a.isFlag():
		return isMixed(value) && !isLabel(value) && some(value, isLower)
	case a.isVariable() && a.joint == tight, a.isFlag():
		return (value[0] != '-' || isRandom(value)) && !isReference(value)
	case isLabel(value), !isMixed(value) && some(value, func(c byte) bool { return c > 127 }): // in another language
		return false
	case a.kind == kindPassword:
		return !strings.Contains(value, " ") || isMixed(value) || isLower(value[0])
	}
	return !strings.Contains(value, " ") && len(value) >= 8 && isMixed(value)
}

// bareEnd trims a value without quotes of what belongs to the text around it.
func (a *assigned) bareEnd(start, end int) int {
	value, cramped := a.text[start:end], a.isCramped(start)
	for i := range len(value) {
		c := value[i]
		nextParameter := (c == '&' || c == ';') && byteAt(value, skip(value, i+1, maxName, isName)) == '='
		separator := a.isParameter() && c != '?' && c == a.text[a.begin-1]
		if nextParameter || separator || cramped && oneOf(c, ",})") || strings.HasPrefix(value[i:], "</") {
			return start + i
		}
	}
	if len(value) == maxLook {
		return end
	}
	if a.joint == tight && a.isVariable() {
		return start + len(strings.TrimRight(value, ",;"))
	}
	return start + len(strings.TrimRight(value, ",;:.)]}"))
}

// bare judges a value without quotes, which in source code would be an expression.
func (a *assigned) bare(start, end int) bool {
	value := a.text[start:end]
	head := skip(value, 0, len(value), func(c byte) bool { return isName(c) || c == '$' })
	inEnvFile := a.joint == tight && a.isVariable() && some(value[:head], isDigit)
	inProperties := a.joint == tight && some(value, isDigit) && all(value, isName) && a.isSetting(end)
	called := oneOf(byteAt(value, head), "([{<") && !inEnvFile || value[0] == '&' && strings.HasSuffix(value, "{")
	operand, _, _ := strings.Cut(strings.TrimLeft(value, "&*!@"), ",")
	switch {
	case called, a.joint == comma, a.joint == call, value[0] == '-' && !isRandom(value):
		return false
	case startsWithSelector(operand) && !a.isFlag() && !inProperties:
		return false
	case a.joint == tight && !a.isVariable() && !a.isFlag() && isPlainWord(operand): // minified code
		return false
	case a.joint == blank && a.isFlag() && strings.HasSuffix(a.text[:start], "   "): // a column of help
		return false
	case a.joint == blank && !a.isFlag(): // in a sentence, or after "config set"
		return a.isVariable() && strings.HasSuffix(a.text[:a.begin], "ENV ") ||
			len(value) >= 20 && some(value, isDigit) && isRandom(value) && !isUUID(value) && all(value, isCredential)
	case a.joint == blank:
		// A manual writes "--password PASSWORD", and Docker "--secret id=npm".
		return a.kind == kindPassword && (some(value, isLower) || isMixed(value)) || isRandom(value) ||
			len(value) >= 6 && all(value, isWord) && isMixed(value)
	case a.joint == markup:
		return strings.HasPrefix(a.text[end:], "</")
	case a.joint == tight && (a.isFlag() || a.isVariable() || a.isParameter()):
		return !isReference(value) && (a.kind == kindPassword || len(value) >= 6)
	}
	return a.unlikeCode(value, a.isSetting(end))
}

// unlikeCode judges a bare value where only its looks tell it from a variable or a number.
func (a *assigned) unlikeCode(value string, setting bool) bool {
	switch {
	case len(value) < 4, afterAny(value, 0, "0x", "-0x") >= 0, isCamelCase(value) && namesSecret(value):
		return false
	case a.kind != kindPassword:
		return isRandom(value) && (some(value, isDigit) || len(value) >= 20) ||
			setting && len(value) >= 8 && some(value, isDigit) && !isCamelCase(value)
	case isMixed(strings.TrimLeft(value, "&*!@")):
		return setting || !isCamelCase(value) || isRandom(value)
	}
	return setting && !isCamelCase(value) && !isLabel(value) && all(value, isName) && !strings.Contains(value, "_")
}

// isSetting reports whether the assignment is a line of its own, as in YAML or a properties file.
func (a *assigned) isSetting(end int) bool {
	first := byteAt(a.text, skipBack(a.text, a.begin, maxGap, func(c byte) bool { return c == ' ' || c == '-' })-1)
	next := byteAt(a.text, skipBlanks(a.text, end))
	numbered := first == '\t' || first > 127 // a host's Read tool puts the line number in front
	return a.joint != spaced && (first == '\n' || first == '+' || numbered) && oneOf(next, "\r\n#")
}

func isCamelCase(s string) bool { return isLower(s[0]) && some(s, isUpper) && all(s, isWord) }
