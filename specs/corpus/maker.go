package corpus

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
)

type maker struct{ *rand.Rand }

func pick[T any](m maker, choices ...T) T { return choices[m.IntN(len(choices))] }

// fill replaces each {SET COUNT} of a template, such as {h40}, with random characters.
func (m maker) fill(template string) string {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	sets := map[byte]string{
		'd': digits, 'n': digits[2:9], 'a': lower, 'A': upper, 'h': digits + "abcdef", 'x': digits + lower + upper,
		'w': digits + lower + upper + "-_", 'b': digits + lower + upper + "+/", 'B': upper + "234567", '!': "!#%*@",
	}
	before, rest, more := strings.Cut(template, "{")
	if !more {
		return template
	}
	field, rest, _ := strings.Cut(rest, "}")
	count, _ := strconv.Atoi(field[1:])
	run := make([]byte, count)
	for i := range run {
		run[i] = pick(m, []byte(sets[field[0]])...)
	}
	return before + string(run) + m.fill(rest)
}

func shapes(templates ...string) []func(maker) string {
	return []func(maker) string{func(m maker) string { return m.fill(pick(m, templates...)) }}
}

// checked makes values from templates, ends them with their check, and sets them out by one of some layouts.
// A check returns false for a value that can have none.
func checked(check func(string) (string, bool), templates []string, layouts ...string) func(maker) string {
	return func(m maker) string {
		for {
			body := m.fill(pick(m, templates...))
			if tail, possible := check(body); possible {
				return laidOut(body+tail, pick(m, layouts...))
			}
		}
	}
}

// laidOut puts a value's characters in the place of each # of a layout, and the rest of them at its end.
func laidOut(value, layout string) (out string) {
	for _, c := range layout {
		switch {
		case value == "":
		case c == '#':
			out, value = out+value[:1], value[1:]
		default:
			out += string(c)
		}
	}
	return out + value
}

func luhn(body string) (string, bool) {
	sum := 0
	for i, c := range body {
		if (len(body)-i)%2 == 1 {
			c = rune("0246813579"[c-'0'])
		}
		sum += int(c - '0')
	}
	return strconv.Itoa((10 - sum%10) % 10), true
}

// elevens is the check digit that brings a sum, weighted from 2 at the right, to a multiple of eleven.
func elevens(body string) (string, bool) {
	sum := 0
	for i, c := range body {
		sum += int(c-'0') * (len(body) + 1 - i)
	}
	digit := (11 - sum%11) % 11
	return strconv.Itoa(digit % 10), digit < 10
}

func cpf(body string) (string, bool) {
	first, _ := elevens(body)
	second, _ := elevens(body + first)
	return first + second, true
}

func modulo(digits string, divisor int64) int64 {
	n, _ := new(big.Int).SetString(digits, 10)
	return n.Mod(n, big.NewInt(divisor)).Int64()
}

func dni(body string) (string, bool) {
	return string("TRWAGMYFPDXBNJZSQVHLCKE"[modulo(body, 23)]), true
}

func nir(body string) (string, bool) { return fmt.Sprintf("%02d", 97-modulo(body, 97)), true }

func resident(body string) (string, bool) {
	sum := 0
	for _, c := range body {
		sum = (sum + int(c-'0')) * 2 % 11
	}
	return string("0123456789X"[(12-sum)%11]), true
}

func iban(m maker) string {
	account := m.fill(pick(m, "DE{d18}", "GB{A4}{d14}", "FR{d23}", "NL{A4}{d10}", "ES{d20}", "IT{A1}{d22}", "NO{d11}"))
	digits := ""
	for _, c := range account[2:] + account[:2] {
		value, _ := strconv.ParseInt(string(c), 36, 0)
		digits += strconv.FormatInt(value, 10)
	}
	number := fmt.Sprintf("%s%02d%s", account[:2], 98-modulo(digits+"00", 97), account[2:])
	return laidOut(number, pick(m, "", strings.Repeat("#### ", 8)))
}
