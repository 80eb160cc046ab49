package detect

import "strings"

// scheme is one country's identity, tax or health number.
type scheme struct {
	// plain are the ways of writing it that nothing else shares. The others count only after one of its labels.
	plain, others []mask
	labels        []string
	valid         func(compact string) bool
}

func schemes() []scheme {
	const nine, ten, eleven, twelve = "#########", "##########", "###########", "############"
	return []scheme{
		{[]mask{"###-##-####"}, []mask{"### ## ####", nine}, []string{"ssn", "social security"}, validSSN},
		{nil, []mask{"### ### ###", "###-###-###", nine}, []string{"sin", "social insurance"}, luhn},
		{[]mask{"AA######A"}, []mask{spacedInsurance.mask}, []string{"nino", "national insurance"}, validInsurance},
		{nil, []mask{"### ### ####", "###-###-####", ten}, []string{"nhs"}, validNHS},
		{nil, []mask{"########A", "########-A", "A#######A", "A-#######-A"}, []string{"dni", "nie", "nif"}, validDNI},
		{[]mask{"AAAAAA##A##A###A"}, nil, nil, validFiscalCode},
		{
			[]mask{"# ## ## #X ### ### ##"},
			[]mask{"######X########", "######X###### ##"},
			[]string{"nir", "insee", "sociale", "social security"},
			validNIR,
		},
		{nil, []mask{"## ### ### ###", eleven}, []string{"steuer", "steuerid", "idnr", "identifikationsnummer"}, mod1110},
		{nil, []mask{nine, "####.##.###"}, []string{"bsn", "burgerservicenummer"}, validBSN},
		{nil, []mask{eleven}, []string{"pesel"}, validPESEL},
		{nil, []mask{"######-####", "########-####", ten, twelve}, []string{"personnummer"}, validPersonnummer},
		{[]mask{"###.###.###-##"}, []mask{eleven}, []string{"cpf"}, validCPF},
		{nil, []mask{"#### #### ####", "####-####-####", twelve}, []string{"aadhaar", "aadhar"}, verhoeff},
		{[]mask{"#################X"}, nil, nil, validResident},
		{nil, []mask{"### ### ###", nine}, []string{"tfn", "tax file"}, validTFN},
	}
}

// format is one way of writing a scheme's numbers.
type format struct {
	mask  mask
	valid func(string) bool
}

var spacedInsurance = format{"AA ## ## ## A", validInsurance}

func (f format) read(text string, at int) int {
	end := f.mask.read(text, at)
	if end == 0 {
		return 0
	}
	if id := compact(text[at:end]); strings.Count(id, id[:1]) == len(id) || !f.valid(id) {
		return 0
	}
	return end
}

// plainIDs has the formats that need no label, by the length of their first group. The last entry is empty.
type plainIDs [20][]format

func newPlainIDs() *plainIDs {
	var ids plainIDs
	for _, s := range schemes() {
		for _, m := range s.plain {
			first := len(m) - len(strings.TrimLeft(string(m), "#AX"))
			ids[first] = append(ids[first], format{m, s.valid})
		}
	}
	return &ids
}

// validSSN is for the United States, whose numbers have no checksum.
func validSSN(id string) bool {
	return id[:3] != "000" && id[:3] != "666" && id[0] != '9' && id[3:5] != "00" && id[5:] != "0000"
}

// validInsurance is for the United Kingdom, whose numbers have none either.
func validInsurance(id string) bool {
	return !oneOf(id[0], "DFIQUV") && !oneOf(id[1], "DFIOQUV") && id[8] <= 'D' && !inList(" BG GB KN NK NT TN ZZ ", id[:2])
}

func validNHS(id string) bool { return weighted(id, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)%11 == 0 }

// validDNI is for Spain, where a foreigner's number starts with X, Y or Z.
func validDNI(id string) bool {
	digits := id[:8]
	if foreign := strings.IndexByte("XYZ", id[0]); foreign >= 0 {
		digits = "012"[foreign:foreign+1] + id[1:8]
	}
	return isDigit(digits[0]) && "TRWAGMYFPDXBNJZSQVHLCKE"[number(digits)%23] == id[8]
}

// validFiscalCode is for Italy.
func validFiscalCode(id string) bool {
	const odd = "BAFHJNPRTVCESULDGIMOQKWZYX" // what 0 or A, 1 or B and so on count in the odd positions
	sum := 0
	for i := range 15 {
		value := id[i] - 'A'
		if isDigit(id[i]) {
			value = id[i] - '0'
		}
		if i%2 == 0 {
			value = odd[value] - 'A'
		}
		sum += int(value)
	}
	return int(id[15]-'A') == sum%26
}

// validNIR is for France, where Corsica is 2A and 2B.
func validNIR(id string) bool {
	digits := strings.NewReplacer("2A", "19", "2B", "18").Replace(id[:13])
	return oneOf(id[0], "12") && all(digits, isDigit) && 97-remainder(digits, 97) == number(id[13:])
}

func validBSN(id string) bool { return weighted(id, 9, 8, 7, 6, 5, 4, 3, 2, -1)%11 == 0 }

func validPESEL(id string) bool { return weighted(id, 1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1)%10 == 0 }

func validPersonnummer(id string) bool {
	id = id[len(id)-10:]
	return isDay(id[2:6]) && luhn(id)
}

func validCPF(id string) bool {
	check := func(from int) byte { return '0' + byte(weighted(id[from:], 1, 2, 3, 4, 5, 6, 7, 8, 9)%11%10) }
	return id[9] == check(0) && id[10] == check(1)
}

// validResident is for China: a province, a birthday and a check digit.
func validResident(id string) bool {
	sum := weighted(id, 7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)
	provinces := " 11 12 13 14 15 21 22 23 31 32 33 34 35 36 37 41 42 43 44 45 46 50 51 52 53 54 61 62 63 64 65 "
	return id[17] == "10X98765432"[sum%11] && id[6:10] >= "1900" && id[6:10] < "2030" && isDay(id[10:14]) &&
		inList(provinces, id[:2])
}

func validTFN(id string) bool { return weighted(id, 1, 4, 3, 7, 5, 8, 6, 9, 10)%11 == 0 }
