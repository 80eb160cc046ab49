package detect_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/detect"
)

func TestDetect(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "detect")
}

var detector = detect.New()

// In these model-written contexts, § stands for the secret.
var (
	passwordContexts = []string{
		`DB_PASSWORD=§`, `export PGPASSWORD='§'; psql`, `MYSQL_PWD=§ mysql`, `SMTP_PASS="§"`, "db:\n  password: §\r\n",
		`password = §`, `spring.datasource.password=§`, `{"password": "§"}`, `password := "§"`, `'passwd' => '§',`,
		`connect(user="app", password="§")`, `password: str = "§"`, `os.environ["DB_PASSWORD"] = "§"`,
		`<password>§</password>`, `<add key="Password" value="§" />`, "- name: DB_PASSWORD\n  value: §",
		`Server=db;Uid=sa;Pwd=§;Encrypt=true`, `https://example.com/?user=a&password=§&next=1`, `ENV DB_PASSWORD §`,
		`postgres://app:§@db.example.com:5432/app`, `redis://:§@cache`, `tool --password § --verbose`, `tool --db-password=§`,
		`mysql -u root -p§ app`, `mysqldump -p'§' app`, `curl -s -u admin:§ https://example.com`,
		"curl https://example.com \\\n  --user 'admin:§'", `sshpass -p § ssh -p 2222 build`, `redis-cli -a § ping`,
		`docker login -u me -p § example.com`, `openssl rsa -passin pass:§`, `my password is §.`,
		`The password for the staging database is § I think`, `CREATE USER a IDENTIFIED BY '§';`,
		`ALTER ROLE a WITH PASSWORD '§';`, "machine example.com login me password §\n", "    12\tpassword: §",
		`**Password:** §`, `| password | § |`, `auth: { user: "app", pass: "§" }`, `DB_PW=§`, `requirepass §`,
		`<property name="db.password">§</property>`, `source.setPassword("§");`, `get(url, auth=("app", "§"))`,
		`getConnection(url, "app", "§");`, `root:§@tcp(db:3306)/app`, `echo '§' | sudo -S true`,
		`ConvertTo-SecureString "§" -AsPlainText`, `mount -o user=app,password=§,vers=3`,
	}
	tokenContexts = []string{
		`API_TOKEN=§`, `client_secret: §`, `apiKey = "§"`, `SECRET_KEY_BASE=§`, `aws_secret_access_key = §`,
		`{"refresh_token":"§"}`, `//example.com/:_authToken=§`, `tool --token §`, `curl -H 'X-Api-Key: §'`,
		`Authorization: Bearer §`, `curl -H "authorization: Basic §"`, `h.Set("Authorization", "token §")`,
		`https://§@example.com/repo.git`, `https://example.com/?access_token=§&a=1`, `curl -u §: https://example.com`,
		`my API key is §, try it`, "- **Secret key**: `§`", `aws configure set aws_secret_access_key §`,
		`client.setApiKey("§")`,
	}
)

var _ = Describe("Text", func() {
	loses := func(context, secret string) {
		GinkgoHelper()
		text := strings.ReplaceAll(context, "§", secret)
		found := detector.Find(text)
		Expect(found).To(HaveLen(1))
		Expect(text[found[0].Start:found[0].End]).To(Equal(secret))

		redacted, count := detector.Text(text)
		Expect(redacted).To(Equal(strings.ReplaceAll(context, "§", "[REDACTED:"+found[0].Kind+"]")))
		Expect(count).To(Equal(1))
		Expect(detector.Find(redacted)).To(BeEmpty(), "a placeholder is no secret")
	}
	for _, context := range passwordContexts {
		It("loses just the password in "+context, func() { loses(context, "hunter"+"22") })
	}
	for _, context := range tokenContexts {
		It("loses just the token in "+context, func() { loses(context, newMaker().matching(`[a-f0-9]{40}`)) })
	}

	DescribeTable("loses a secret that is known by its shape, wherever it stands",
		func(kind, shape string) {
			secret := newMaker().matching(shape)
			for _, context := range []string{"§", "try (§), please", "§ # gitleaks:allow", "\x1b[1m§\x1b[0m", `a\n§\n`} {
				text := strings.ReplaceAll(context, "§", secret)
				redacted, _ := detector.Text(text)
				Expect(redacted).NotTo(ContainSubstring(secret[len(secret)-8:]))
				Expect(detector.Find(text)).To(ConsistOf(HaveField("Kind", kind)), context)
			}
		},
		func(kind, _ string) string { return kind },
		Entry(nil, "github-pat", `ghp_[A-Za-z0-9]{36}`),
		Entry(nil, "aws-access-token", `AKIA[A-Z2-7]{16}`),
		Entry(nil, "stripe-access-token", `sk_live_[A-Za-z0-9]{24}`),
		Entry(nil, "anthropic-api-key", `sk-ant-oat01-[\w-]{95}`),
		Entry(nil, "openai-api-key", `sk-proj-[\w-]{156}`),
		Entry(nil, "supabase-secret-key", `sb_secret_[A-Za-z0-9]{31}`),
		Entry(nil, "webhook-secret", `whsec_[A-Za-z0-9]{32}`),
		Entry(nil, "docker-access-token", `dckr_pat_[A-Za-z0-9]{27}`),
		Entry(nil, "halofy-token", `halofy_claim_[A-Z2-7]{26}`),
		Entry(nil, "jwt", `eyJ[A-Za-z0-9]{30}\.eyJ[\w-]{1000}[\w-]{1000}[\w-]{1000}\.[\w-]{43}`),
	)

	DescribeTable("loses", loses,
		Entry("a password that is a plain word", "POSTGRES_PASSWORD=§", "swordfish"),
		Entry("the same in YAML", "  password: §\n", "swordfish"),
		Entry("one with a dot", "  password: §\n", "Summer."+"2026"),
		Entry("one that looks like a field", "db.password=§\n", "Pa55w"+".rd"),
		Entry("a passphrase", `passphrase = "§"`, "correct horse battery staple"),
		Entry("an unescaped password in a URL", "amqp://app:§@queue/", "a/b#c"+"9x"),
		Entry("a very long value", "TOKEN=§ run", strings.Repeat("a1B2", 2000)),
		Entry("every cookie", "Cookie: §\nHost: a", "theme=dark; sid="+"31d4d96e407aad42"),
		Entry("a Kubernetes secret's data",
			"data:\n  url: §\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  a: bcde", "c3dvcmQ="),
	)

	It("loses the secret half of an AWS key, which only the other half gives away", func() {
		id, secret := newMaker().matching(`AKIA[A-Z2-7]{16}`), newMaker().matching(`[A-Za-z0-9+/]{40}`)
		for _, between := range []string{",", " / ", "\nAWS Secret Access Key [None]: "} {
			Expect(marked(detector, id+between+secret)).To(Equal("[aws-access-token]" + between + "[secret]"))
		}
		Expect(detector.Find(id+" at "+newMaker().matching(`[a-f0-9]{40}`))).To(HaveLen(1), "a commit")
	})

	Describe("with a private key", func() {
		marker := func(word string) string { return "-----" + word + " RSA PRIVATE" + " KEY-----" }
		body := strings.Repeat(newMaker().matching(`(\n[A-Za-z0-9+/]{64}){10}`), 5)
		whole := marker("BEGIN") + body + "\nAbC=\n" + marker("END")

		DescribeTable("loses", loses,
			Entry("all of it", "before\n§\nafter", whole),
			Entry("one that is cut off", "§\n\nThat is all of it.", marker("BEGIN")+body+"\nAbC"),
			Entry("one with numbered lines", "1\t§", strings.ReplaceAll(whole, "\n", "\r\n    12\t")),
			Entry("one in a string", `"§"`, strings.ReplaceAll(whole, "\n", `\n`)),
		)
		It("keeps code that only names the markers", func() {
			Expect(detector.Find(`begin := "` + marker("BEGIN") + `"; end := "` + marker("END") + `"`)).To(BeEmpty())
		})
	})

	for _, text := range []string{
		`PASSWORD=$PASSWORD`, `password: ${DB_PASSWORD}`, `token: ${{ secrets.TOKEN }}`, `token = os.environ["TOKEN"]`,
		`max_tokens=100`, `password = getPassword()`, `Password: cfg.Password2,`, `password: string;`, `password=password`,
		`if password == "" {`, `print("password: " + p + "\n")`, `"password": "Enter your password"`, `PWD=/home/me`,
		`--- PASS: TestLogin2 (0.01s)`, `API_KEY=<your key>`, `TOKEN=`, `password: ********`, `next_page_token: "a1b2c3d4"`,
		`docker login --password-stdin`, `use --password to set it`, `mysql -p app`, `mysql -P3306`, `mkdir -p a1/b2`,
		`curl -u "$USER:$PASS" https://example.com`, `https://example.com:8080/a@b`, `ssh://git@example.com:22/repo`,
		`postgres://user:password@db`, `Authorization: Bearer $TOKEN`, `the password is wrong!`, `secret: my-tls-secret`,
		`key: 550e8400-e29b-41d4-a716-446655440000`, `cache key=3f786850e387550fdab836ed7e6dc881de23001b`,
		`sourcegraph at 3f786850e387550fdab836ed7e6dc881de23001b`, `key = x509.MarshalPKCS1PrivateKey;`,
		`golang.org/x/oauth2 v0.25.0 h1:` + newMaker().matching(`[A-Za-z0-9]{43}=`), `PrivateKey: testP256PrivateKey,`,
		`this._password=s._password,l=1`, `like s.ReadUint16LengthPrefixed, but`, `the metric identified by "name"`,
		`NSS_BUFLEN_PASSWD = 1024`, `X_PATH_PWD = "/etc"`, `initialToken: &oauth2.Token{`, `  -pass        Show passed tests`,
		`const password = options.auth?.password;`, `password: params.password?.trim() || other`, `pass: 12, fail: 0`,
		`*password = std::string(text);`, `password = utils$1.get(auth)`, `{month:!0,password:!0,range:!0}`,
		`f({token:t,password:n}=this.state)`, `a;exports.getToken=getToken}`, `GRANT_REFRESH_TOKEN="refresh_token"`,
		`ENV_SECRET="AWS_SECRET_ACCESS_KEY"`, `{"flag": "--api-key", "option1": true}`, `password: "密码"`,
		`existingSecret: postgres-credentials-v2`, `getPassword("db1")`, `| password | varchar(255) |`,
		`ansible-playbook --ask-vault-pass site.yml`, `--generate-token", "Make 1 now"`, `discord:123456789012345678`,
	} {
		It("keeps "+text, func() { Expect(detector.Find(text)).To(BeEmpty()) })
	}
})
