package detect

import "strings"

// cardMasks are the ways in which cards are printed, with a space for any one separator.
var cardMasks = [...]mask{
	"################", "#### #### #### ####", "####-####-####-####", "###############", "#### ###### #####",
	"####-######-#####", "#### #### #### ###", "#### ###### ####", "##############", "#### #### #### #### ###",
}

// card returns the end of a payment card's number that starts at an offset, or 0.
func card(text string, at int) int {
	if first := skip(text, at, maxGap, isDigit) - at; first != 4 && first < 14 || text[at] < '2' || text[at] > '6' {
		return 0
	}
	for _, m := range cardMasks {
		if end := m.read(text, at); end > 0 {
			// Maestro, RuPay and many national networks share the numbers from 5 and 6.
			number := compact(text[at:end])
			if printed := end-at > len(number) && len(number) >= 16; (issued(number) || printed && text[at] >= '5') &&
				luhn(number) {
				return end
			}
		}
	}
	return 0
}

// labelledCard is card for a number that a label calls one, which may be of any network and up to 19 digits.
func labelledCard(text string, at int) int {
	end := skip(text, at, 19, isDigit)
	if end-at >= 16 && oneOf(text[at], "456") && endsValue(text, end) && luhn(text[at:end]) {
		return end
	}
	return card(text, at)
}

// issued reports whether some network has numbers of this start and length.
func issued(number string) bool {
	from := func(low, high string) bool { return low <= number[:len(low)] && number[:len(high)] <= high }
	switch len(number) {
	case 14: // Diners Club
		return from("300", "305") || from("36", "36") || from("38", "39")
	case 15: // American Express
		return from("34", "34") || from("37", "37")
	}
	// Visa, Mastercard, Mir, Discover, UnionPay and JCB
	return from("4", "4") || from("51", "55") || from("2221", "2720") || from("2200", "2204") || from("6011", "6011") ||
		from("644", "659") || from("62", "62") || from("3528", "3589")
}

// amongNumbers reports whether a number that passes for a card is more likely a constant or an id. One in
// ten long numbers has the checksum by chance, so one that has no separators is judged by its neighbours.
func amongNumbers(text string, start, end int) bool {
	const near, long = 96, 12
	name := strings.ToLower(strings.TrimRight(text[max(0, start-maxGap/2):start], ` "':=`))
	if oneOf(byteAt(text, start-1), ".-+*/<>x%#") && byteAt(text, end) != '<' || strings.HasSuffix(name, "id") ||
		oneOf(byteAt(text, end), "*/+") {
		return true
	}
	limit := min(len(text), end+near)
	for at := nextDigit(text[:limit], skipBack(text, max(0, start-near), maxGap, isDigit)); at < limit; {
		stop := skip(text, at, maxLook, isDigit)
		// Times in milliseconds and microseconds start with 1.
		if stop-at > long && card(text, at) == 0 && (text[at] != '1' || stop-at != 13) {
			return true
		}
		at = nextDigit(text[:limit], stop)
	}
	return false
}

// ibanLengths has each country of the IBAN registry, followed by the length of its numbers.
const ibanLengths = " AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18" +
	" DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27" +
	" JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23" +
	" PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29" +
	" VA22 VG24 XK20 YE30"

// iban returns the end of an IBAN that starts at an offset, or 0.
func iban(text string, at int) int {
	if !isLetter(byteAt(text, at+1)) || !isDigit(byteAt(text, at+2)) || !isDigit(byteAt(text, at+3)) {
		return 0
	}
	entry := strings.Index(ibanLengths, string([]byte{' ', text[at] &^ 0x20, text[at+1] &^ 0x20}))
	if entry < 0 {
		return 0
	}
	end := at
	for i := range number(ibanLengths[entry+3 : entry+5]) {
		if gap, width := gapAt(text, end); gap != '.' && i >= 4 {
			end += width
		}
		if !isAlnum(byteAt(text, end)) {
			return 0
		}
		end++
	}
	account := strings.ToUpper(compact(text[at:end]))
	if !endsValue(text, end) || remainder(account[4:]+account[:4], 97) != 1 {
		return 0
	}
	return end
}
