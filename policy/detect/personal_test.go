package detect_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/detect"
)

// marked returns a text with each finding's kind in place of it.
func marked(d *detect.Detector, text string) string {
	redacted, _ := d.Text(text)
	return strings.ReplaceAll(redacted, "REDACTED:", "")
}

// The numbers are the specimens that their issuers and standards print, or are made up.
var _ = Describe("Personal data", func() {
	DescribeTable("is found by its shape, also in JSON in JSON",
		func(kind, value string) {
			for _, context := range []string{"§", "It is §.", "a\n§\r\nb", `"§"`, "\x1b[1m§\x1b[0m", "x,§,y"} {
				text := strings.ReplaceAll(context, "§", value)
				Expect(marked(detector, text)).To(Equal(strings.ReplaceAll(context, "§", "["+kind+"]")))

				inner, _ := json.Marshal([]string{text})
				outer, _ := json.Marshal([]string{string(inner)})
				Expect(detector.FindJSON(outer)).To(ConsistOf(And(HaveField("Kind", kind), HaveField("Class", detect.Personal))))
			}
		},
		func(kind, value string) string { return kind + " " + value },
		Entry(nil, "email", "ada.o'neil+x@mail.made-up-firm.co.uk"),
		Entry(nil, "email", "ada@made-up-firm.co.id"),
		Entry(nil, "phone", "+44 (0)20 7946 0958"),
		Entry(nil, "email", "élise.núñez@made-up-firm.es"),
		Entry(nil, "phone", "+14155550132"),
		Entry(nil, "phone", "+49 30 901820"),
		Entry(nil, "phone", "1-800-555-0132"),
		Entry(nil, "card", "6759 6498 2643 8453"),
		Entry(nil, "phone", "(415) 555-0132"),
		Entry(nil, "card", "4111 1111 1111 1111"),
		Entry(nil, "card", "5555\u00a05555\u00a05555\u00a04444"),
		Entry(nil, "card", "378282246310005"),
		Entry(nil, "iban", "DE89 3704 0044 0532 0130 00"),
		Entry(nil, "iban", "GB82WEST12345698765432"),
		Entry(nil, "national-id", "078-05-1120"),
		Entry(nil, "national-id", "AB 12 34 56 C"),
		Entry(nil, "national-id", "RSSMRA85T10A562S"),
		Entry(nil, "national-id", "2 69 05 49 588 157 80"),
		Entry(nil, "national-id", "111.444.777-35"),
		Entry(nil, "national-id", "11010519491231002X"),
	)

	DescribeTable("that could be any number needs a label, and its checksum",
		func(label, value, wrong string) {
			for _, context := range []string{
				"¤: §", "my ¤ number is §", "| id | ¤ |\n|---|---|\n| 1 | § |\n", "a;¤\n\"b;c\";§",
			} {
				text := strings.ReplaceAll(context, "¤", label)
				Expect(marked(detector, strings.ReplaceAll(text, "§", value))).
					To(Equal(strings.ReplaceAll(text, "§", "[national-id]")))
				Expect(detector.Find(strings.ReplaceAll(text, "§", wrong))).To(BeEmpty())
			}
			Expect(detector.Find("order " + value)).To(BeEmpty())
		},
		func(label, _, _ string) string { return label },
		Entry(nil, "social_security", "078051120", "000051120"),
		Entry(nil, "SIN", "046 454 286", "046 454 287"),
		Entry(nil, "patientNHS", "943 476 5919", "943 476 5918"),
		Entry(nil, "DNI", "12345678Z", "12345678A"),
		Entry(nil, "NIE", "X1234567L", "X1234567T"),
		Entry(nil, "Steuer-ID", "86095742719", "86095742718"),
		Entry(nil, "BSN", "111222333", "111222334"),
		Entry(nil, "PESEL", "44051401359", "44051401358"),
		Entry(nil, "personnummer", "811228-9874", "811228-9875"),
		Entry(nil, "Aadhaar", "9999 4105 7058", "9999 4105 7059"),
		Entry(nil, "TFN", "123 456 782", "123 456 783"),
	)

	It("is known by the name of its member in JSON, which stays JSON", func() {
		redacted, _ := detector.JSON([]byte(
			`{"ssn": 219099999, "phones": ["020 7946 0958", "020 7946 0959"], "n": 219099999}`))
		Expect(redacted).To(MatchJSON(
			`{"ssn": "[REDACTED:national-id]", "phones": ["[REDACTED:phone]", "[REDACTED:phone]"], "n": 219099999}`))
	})

	It("counts as a secret where it is one too", func() {
		Expect(detector.Find("PASSWORD=4111111111111111")).To(ConsistOf(HaveField("Class", detect.Secret)))
	})

	It("is read once from a table whose header comes again and again", func() {
		Expect(detector.Find(strings.Repeat("id,phone\n1,020 7946 0958\n", 20_000))).To(HaveLen(20_000))
	})

	for _, text := range []string{
		"ada@example.com", "ada@corp.test", "git@github.com:a/b.git", "noreply@github.com", "react@18.2.0", "logo@2x.png",
		"x = a@b.T", "aes128-gcm@openssh.com", "ssh ada@build.made-up-firm.com", "/home/ada@made-up-firm.com/app",
		"settings@prod.py", "4111 1111 1111 1112", "0.4111111111111111", "user_id=4111111111111111",
		"{4111111111111111, 8230957118723341, 9928374650192837}", "DE89 3704 0044 0532 0130 01", "1735689600000",
		"2026-03-01T10:00:00+01:00", "x+14155550132", "+37.774929", "550e8400-e29b-41d4-4111-111111111111",
		"phone updated 2026-03-01", "tell 020 7946 0958", "sin(046454286)", "phone: null, created: 1735689600",
		"192.168.100.1024", "v1.219-09-9999",
	} {
		It("is not seen in "+text, func() { Expect(detector.Find(text)).To(BeEmpty()) })
	}
})

var _ = Describe("A password that is said again", func() {
	password := "tr0ub4" + "dor-9"

	It("is found without the words that gave it away", func() {
		Expect(marked(detector, "DB_PASSWORD="+password+"\nlogin failed for "+password+", not x"+password)).
			To(Equal("DB_PASSWORD=[password]\nlogin failed for [password], not x" + password))
	})

	It("is left alone if it is a plain word", func() {
		Expect(marked(detector, "DB_PASSWORD=postgresql\nimage: postgresql")).To(HaveSuffix("image: postgresql"))
	})

	It("is found in part, in a message that quotes it", func() {
		message := "no " + strings.ToUpper(password[:8]) + " here"
		found := detect.Quotes(message, nil, []detect.Known{{Kind: "password", Value: password}})
		Expect(string(detect.Redact(message, found))).To(Equal("no [REDACTED:password] here"))
	})
})
