package detect

import (
	"slices"
	"strings"
)

// nationalLengths has calling codes, each with the fewest and most digits that follow it, in hex.
const nationalLengths = " 1:aa 7:aa 20:9a 27:99 30:aa 31:99 32:89 33:99 34:99 36:89 39:8b 40:99 41:99 43:7d 44:9a" +
	" 45:88 46:79 47:88 48:99 49:7c 51:89 52:ab 54:ab 55:ab 56:99 57:aa 58:aa 60:9a 61:99 62:9c 63:9a 64:8a 65:88" +
	" 66:89 81:9a 82:9a 84:9a 86:ab 90:aa 91:aa 92:aa 94:99 98:aa 212:99 213:99 216:88 233:99 234:aa 254:99 255:99" +
	" 256:99 351:99 352:89 353:99 354:77 358:9a 359:89 370:88 371:88 372:78 375:99 380:99 381:89 385:89 386:88" +
	" 420:99 421:99 852:88 880:aa 886:99 966:99 971:89 972:89 974:88 "

const minPhone, maxPhone = 7, 15 // digits

// phone returns the range of a number whose first digit is at an offset, if it is written as only
// phone numbers are: with a calling code, or in the North American way. Otherwise the end is 0.
func phone(text string, at int) (start, end int) {
	switch before := byteAt(text, at-1); {
	case before == '+':
		end, digits := dialled(text, at)
		operand := byteAt(text, at-2) // of a sum
		if isWord(operand) || oneOf(operand, ")]+") || digits < minPhone || !international(text[at:end]) {
			return 0, 0
		}
		return at - 1, end
	case strings.HasPrefix(text[at:], "1-"):
		if end = mask("###-###-####").read(text, at+2); end > 0 && northAmerican(compact(text[at+2:end])) {
			return at, end
		}
	case !isDigit(byteAt(text, at+2)) || isDigit(byteAt(text, at+3)):
	case before == '(' && byteAt(text, at+3) == ')' && !isWord(byteAt(text, at-2)):
		_, width := gapAt(text, at+4)
		if end = mask("###-####").read(text, at+4+width); end > 0 && northAmerican(compact(text[at:end])) {
			return at - 1, end
		}
	default:
		end = max(mask("###-###-####").read(text, at), mask("###.###.####").read(text, at))
		if end > 0 && northAmerican(compact(text[at:end])) {
			return at, end
		}
	}
	return 0, 0
}

// dialled reads groups of digits from an offset. It returns their end and how many digits they
// have, which is 0 if they run on into a word, a time or a fraction.
func dialled(text string, at int) (end, digits int) {
	for next := at; ; {
		stop := skip(text, next, maxPhone+1, isDigit)
		if stop == next || digits+stop-next > maxPhone || digits >= 10 && stop-next == 1 {
			break
		}
		if digits >= minPhone && (isWord(byteAt(text, stop)) || isTime(text, stop)) && text[next-1] == ' ' {
			break // the next word
		}
		end, digits = stop, digits+stop-next
		next = skip(text, stop, 1, func(c byte) bool { return c == ')' })
		_, width := gapAt(text, next)
		next = skip(text, next+width, 1, func(c byte) bool { return c == '(' })
	}
	if digits == 0 || !endsValue(text, end) || isTime(text, end) || strings.Count(text[at:end], ".") == 1 {
		return at, 0
	}
	return end, digits
}

func isTime(text string, at int) bool { return byteAt(text, at) == ':' && isDigit(byteAt(text, at+1)) }

func international(written string) bool {
	digits := compact(strings.Replace(written, "(0)", "", 1))
	for code := 1; code <= 3; code++ {
		if at := strings.Index(nationalLengths, " "+digits[:code]+":"); at >= 0 {
			length, limits := "0123456789abcdef"[len(digits)-code], nationalLengths[at+code+2:]
			return limits[0] <= length && length <= limits[1] && (digits[0] != '1' || northAmerican(digits[1:]))
		}
	}
	// Elsewhere, groups after a code of its own have to do.
	code := skip(written, 0, len(written), isDigit)
	return code <= 3 && code > 1 && written[0] >= '2' && len(digits) > 9 && written[code] == ' '
}

func northAmerican(digits string) bool {
	return digits[0] >= '2' && digits[1] != '9' && digits[3] >= '1'
}

// labelledPhone reads a number that a label calls a phone's. Most that are not are dates.
func labelledPhone(text string, at int) int {
	from := skip(text, at, 2, func(c byte) bool { return c == '+' || c == '(' })
	end, digits := dialled(text, from)
	date := slices.ContainsFunc([]mask{"####-##-##", "##.##.####", "##-##-####"}, func(m mask) bool {
		return m.read(text, from) > 0
	})
	grouped := end-at > digits
	if digits < minPhone || date || !grouped && digits < 9 || strings.Count(text[from:end], text[from:from+1]) == digits {
		return 0
	}
	return end
}
