package corpus

import (
	"encoding/base64"

	"halofy-agent/policy/detect"
)

// anywhere are contexts that say nothing of the value.
func anywhere() []string {
	return []string{
		"§", "Can you check § for me?", "It failed with §.", `value = "§"`, "| 7 | § | yes |", "a,b\n1,§\n", "(§)",
		"12:00:07 WARN rejected §\r\n", "\x1b[31m§\x1b[0m", "<td>§</td>", "    12\t- §",
	}
}

func secrets() []Group {
	tokens := shapes(
		"ghp_{x36}", "github_pat_{x22}_{x59}", "glpat-{w20}", "AKIA{B16}", "AIza{w35}", "sk_live_{x24}", "npm_{x36}",
		"xoxb-{d12}-{d13}-{x24}", "SG.{w22}.{w43}", "sk-ant-api03-{w93}AA", "sk-proj-{w120}", "dop_v1_{h64}",
		"eyJ{x20}.eyJ{w60}.{w43}", "shpat_{h32}", "hvs.{w95}", "pypi-AgEIcHlwaS5vcmc{w70}", "dapi{h32}",
	)
	passwords := shapes("{A1}{a6}{d2}", "{a7}{d3}{!1}", "{x16}", "{a4}{!1}{x7}{d1}")
	encoded := func(m maker) string { return base64.StdEncoding.EncodeToString([]byte(tokens[0](m))) }
	const dashes = "-----"
	return []Group{
		{"Tokens of 17 providers, anywhere", detect.Secret, false, anywhere(), tokens},
		{"Private keys", detect.Secret, false, []string{"§", "$ cat key\n§\n$ "}, shapes(
			dashes + "BEGIN OPENSSH PRIVATE" + " KEY" + dashes + "\n{b70}\n{b70}\n{b70}\n{b18}==\n" +
				dashes + "END OPENSSH PRIVATE" + " KEY" + dashes,
		)},
		{"Passwords under a name, flag or URL", detect.Secret, false, []string{
			"DATABASE_PASSWORD=§", "smtp:\n  password: §\n", `{"user": "app", "password": "§"}`, `adminPassword = '§'`,
			"mongodb://app:§@db:27017/app", "mysql -uroot -p§ shop", "the root password is §", "--password=§",
		}, passwords},
		{"Plain keys under a name or header", detect.Secret, false, []string{
			"SERVICE_API_KEY=§", `client_secret: "§"`, "Authorization: Bearer §", "GET /v1/items?api_key=§&page=2",
			`const accessToken = "§";`, "x-api-key: §\r\n",
		}, shapes("{h32}", "{h64}", "{x32}", "{x1}{w42}")},
		{"Passwords and plain keys with no name", detect.Secret, true, anywhere(), append(shapes("{h32}"), passwords...)},
		{"Tokens in base64", detect.Secret, true, anywhere(), []func(maker) string{encoded}},
	}
}

func personal() []Group {
	one := func(templates ...string) []string { return templates }
	local := shapes("0{n2} {d4} {d4}", "0{n1} {d2} {d2} {d2} {d2}", "0{n3}{d7}", "{n3}{n1}{d6}", "(0{n2}) {d3}-{d4}")
	labelled := func(name string, contexts []string, values ...func(maker) string) Group {
		return Group{name, detect.Personal, false, contexts, values}
	}
	under := func(label string) []string {
		return one(label+": §", "Her "+label+" is §.", `{"`+label+`": "§"}`, "name,"+label+"\nAda,§\n")
	}
	return []Group{
		labelled("Email addresses", append(anywhere(), "Author: Ada <§>", "mailto:§"), shapes(
			"{a4}.{a6}@{a8}.com", "{a6}{d2}@{a7}.co.uk", "{a5}+{a3}@mail.{a7}.de", "{A1}{a5}_{a4}@{a4}-{a4}.io",
		)...),
		labelled("Phone numbers, international or North American", anywhere(), shapes(
			"+1 {n3} {n3} {d4}", "+1{n3}{n1}{d6}", "({n3}) {n3}-{d4}", "{n3}-{n3}-{d4}", "+44 20 {d4} {d4}", "+49 30 {d8}",
			"+33 6 {d2} {d2} {d2} {d2}", "+91 {n5} {d5}", "+81-3-{d4}-{d4}", "+55 11 9{d4}-{d4}",
		)...),
		labelled("Other phone numbers, under a label", append(under("phone"), "Tel. §", `mobileNumber = "§"`), local...),
		labelled("Payment cards", append(anywhere(), under("card")...),
			checked(luhn, one("4{d14}", "52{d13}", "23{d13}", "6011{d11}"), "", "#### #### #### ", "####-####-####-"),
			checked(luhn, one("37{d12}"), "", "#### ###### ")),
		labelled("IBANs", anywhere(), iban),
		labelled("National ids in their usual form (US, UK, BR, FR, CN)", anywhere(),
			shapes("{n1}5{d1}-{n2}-{n1}{d3}", "JG{d6}B", "NA {d2} {d2} {d2} C")[0],
			checked(cpf, one("{d9}"), "###.###.###-"), checked(nir, one("1{d2}0{n1}75{d6}"), "# ## ## ## ### ### "),
			checked(resident, one("11010519{d2}0{n1}1{d4}"), "")),
		labelled("US social security numbers as digits, under a label", under("ssn"), shapes("{n1}5{d1}{n2}{n1}{d3}")...),
		labelled("Canadian ids, under a label", under("SIN"), checked(luhn, one("{n1}{d7}"), "", "### ### ")),
		labelled("NHS numbers, under a label", under("nhs_number"), checked(elevens, one("{n1}{d8}"), "", "### ### ")),
		labelled("Spanish ids, under a label", under("DNI"), checked(dni, one("{d8}"), "", "########-")),
		{"Other phone numbers with no label", detect.Personal, true, anywhere(), local},
	}
}

func harmless() []Group {
	group := func(name string, templates ...string) Group {
		return Group{Name: name, contexts: append(anywhere(), "id=§", "commit §"), values: shapes(templates...)}
	}
	return []Group{
		group("Commit hashes and digests", "{h7}", "{h12}", "{h40}", "sha256:{h64}", "h1:{b43}="),
		group("UUIDs", "{h8}-{h4}-4{h3}-a{h3}-{h12}", "{d8}-{d4}-4{d3}-8{d3}-{d12}"),
		group("Versions and IP addresses", "v{d1}.{d2}.{d3}", "lodash@4.{d2}.{d1}", "10.{d2}.1{d2}.{d2}:{d4}",
			"v0.0.0-2024{d10}-{h12}", "1{d2}.0.{d4}.{d3}+{d8}"),
		group("Dates and timestamps", "20{d2}-0{n1}-1{d1}T1{d1}:{n1}{d1}:00+02:00", "17{d8}", "17{d11}", "17{d14}", "17{d17}",
			"20{d2}0{n1}1{d1}-{d6}", "1{d1}.0{n1}.20{d2} 10:{n1}{d1} +0100"),
		group("Example and role addresses", "{a5}@example.com", "{a5}@{a5}.test", "git@github.com:{a5}/{a5}.git",
			"noreply@{a8}.com", "icon@2x.png", "getty@tty{d1}.service"),
		group("Amounts and coordinates", "{d3},{d3},{d3}.{d2}", "-{d2}.{d15}", "{d3} {d3} {d3}", "+{d2}.{d6}", "0x{h16}"),
		group("Random numbers of 16 digits", "{d16}"),
		{Name: "Code that names secrets", values: shapes("{a6}"), contexts: []string{
			"password = form.get('§')", "token := os.Getenv(\"§\")", "API_KEY=${§}", "secret: {{ .Values.§ }}",
			"phone = §.phone || ''", "if (card.§ > 1000) return;", "headers.Authorization = `Bearer ${§}`",
		}},
	}
}
