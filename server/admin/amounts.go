package admin

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// number is how people write one in English: 1000, 1,000 or 1,000.50. It has no
// leading zero or point, since a shell makes 00 of $100, and .50 of $1.50.
var number = regexp.MustCompile(`^(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$`)

// scaled reads a number, and multiplies it by a power of ten. The result must be whole.
func scaled(text string, zeros int) (int64, bool) {
	parts := number.FindStringSubmatch(text)
	if parts == nil || len(parts[2]) > zeros {
		return 0, false
	}
	digits := strings.ReplaceAll(parts[1], ",", "") + parts[2] + strings.Repeat("0", zeros-len(parts[2]))
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, err == nil
}

func parseMicros(text string) (int64, error) {
	micros, ok := scaled(strings.TrimPrefix(strings.TrimSpace(text), "$"), 6)
	if !ok {
		return 0, errors.New("write dollars as 250, 0.50 or '$1,000.50'; a shell keeps the $ only in single quotes")
	}
	return micros, nil
}

// thousandsByPoint is what much of the world would read as a thousand times more.
var thousandsByPoint = regexp.MustCompile(`^\s*\$?[1-9]\d{0,2}\.\d{3}\s*$`)

// ParseDollars reads the amount of a budget.
func ParseDollars(text string) (int64, error) {
	if thousandsByPoint.MatchString(text) {
		return 0, errors.New("its point could stand for thousands; write it without one, or with two decimals")
	}
	return parseMicros(text)
}

// ParseRate reads the price of a million tokens, where three decimals are usual and thousands are not.
func ParseRate(text string) (int64, error) {
	if strings.Contains(text, ",") {
		return 0, errors.New("its comma could stand for a decimal point; write it as 3.75")
	}
	return parseMicros(text)
}

// ParseTokens reads a number of tokens, which may end in k, M or B.
func ParseTokens(text string) (int64, error) {
	text, zeros := strings.ToLower(strings.TrimSpace(text)), 0
	for i, suffix := range []string{"k", "m", "b"} {
		if rest, found := strings.CutSuffix(text, suffix); found {
			text, zeros = rest, 3*(i+1)
			break
		}
	}
	tokens, ok := scaled(text, zeros)
	if !ok {
		return 0, errors.New("write a number of tokens as 500000, 500,000, 500k, 2.5M or 1B")
	}
	return tokens, nil
}
