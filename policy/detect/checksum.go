package detect

// number is the value of a few digits.
func number(digits string) (n int) {
	for i := range len(digits) {
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// remainder divides a number of any length, in which the capitals stand for 10 to 35.
func remainder(s string, divisor int) (rest int) {
	for i := range len(s) {
		if isDigit(s[i]) {
			rest = (rest*10 + int(s[i]-'0')) % divisor
		} else {
			rest = (rest*100 + int(s[i]-'A') + 10) % divisor
		}
	}
	return rest
}

// weighted sums the first digits, each times its weight.
func weighted(digits string, weights ...int) (sum int) {
	for i, weight := range weights {
		sum += weight * int(digits[i]-'0')
	}
	return sum
}

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = d*2%10 + d*2/10
		}
		sum += d
	}
	return sum%10 == 0
}

// verhoeff multiplies the digits, each shuffled by its position, in the symmetry group of a pentagon.
func verhoeff(digits string) bool {
	const shuffle = "1576283094"
	product := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		for range i % 8 {
			d = int(shuffle[d] - '0')
		}
		if product < 5 {
			product = (product+d)%5 + d/5*5
		} else {
			product = (product-d+10)%5 + (1-d/5)*5
		}
	}
	return product == 0
}

// mod1110 is the hybrid check of ISO 7064, over all the digits.
func mod1110(digits string) bool {
	sum := 5
	for i := range len(digits) {
		if sum == 0 {
			sum = 10
		}
		sum = (sum*2%11 + int(digits[i]-'0')) % 10
	}
	return sum == 1
}

// isDay reports whether four digits are a month and a day of it.
func isDay(mmdd string) bool {
	month, day := number(mmdd[:2]), number(mmdd[2:])
	return month >= 1 && month <= 12 && day >= 1 && day <= 31
}
