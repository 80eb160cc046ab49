package detect

import "strings"

// The kinds that readers report. A pattern's kind is its id.
const (
	kindPassword      = "password"
	kindSecret        = "secret"
	kindToken         = "token"
	kindAuthorization = "authorization"
	kindCookie        = "cookie"
	kindPrivateKey    = "private-key"
	kindGeneric       = "generic-api-key"
)

// rule is one way of finding secrets.
type rule struct {
	// leads are lower case. The rule is tried wherever one of them starts, in any case.
	leads []string
	// named means that the lead is part of a name, and the secret is the value that follows.
	named bool
	// try reports what it finds to the scan. It returns where the rule may next be tried, or 0 for anywhere.
	try func(sc *scan, at int) (resume int)
}

func readers() []rule {
	return append([]rule{
		{leads: []string{"pass", "pwd", "secret", "token", "key", "_auth", "_pw"}, named: true, try: assignment},
		{leads: []string{"authorization"}, named: true, try: authorization},
		{leads: []string{"cookie"}, named: true, try: cookie},
		{leads: []string{"bearer "}, try: bearer},
		{leads: []string{"://"}, try: urlCredentials},
		{leads: []string{"@tcp("}, try: dataSource},
		{leads: []string{"akia", "asia"}, try: awsSecret},
		{leads: []string{"passw", "passphrase", "identified by"}, try: prose},
		{leads: []string{"-----begin"}, try: privateKey},
		{leads: []string{"kind: secret"}, try: kubernetesSecret},
		{leads: programLeads(), try: programFlags},
	}, labelRules()...)
}

func ownPatterns() []*pattern {
	const quoted = `["']([^"'\s]{4,100})["']`
	password := func(expression string) *pattern {
		return &pattern{ID: kindPassword, Regex: expression, confirm: func(_, value string) bool {
			return isMixed(value) && !isStandIn(value) && !isLabel(value)
		}}
	}
	return []*pattern{
		password(`(?:Auth\(|auth=\(|\.login\(|getConnection\(|Credentials?\()(?:[^(),\n]{1,100}, ?){1,2}` + quoted + `\)`),
		password(`ConvertTo-SecureString (?:-String )?` + quoted),
		password(`echo ["']?([^"'\s]{4,100})["']? ?\| ?(?:sudo -S|(?:sudo )?chpasswd|docker login)`),
		password(`requirepass "?([^"'\s]{4,100})`),
		{ID: "halofy-token", Regex: `halofy_[a-z]{2,16}_[A-Z2-7]{26,}`},
		{ID: "anthropic-api-key", Regex: `\bsk-ant-[a-z]{2,10}\d\d-[\w-]{32,}`, Entropy: 3},
		{ID: "openai-api-key", Regex: `\bsk-(?:(?:proj|svcacct|admin|None)-[\w-]{40,}|[A-Za-z0-9]{32,})`, Entropy: 3},
		{ID: "openrouter-api-key", Regex: `\bsk-or-v1-[a-f0-9]{64}`, Entropy: 3},
		{ID: "xai-api-key", Regex: `\bxai-[A-Za-z0-9]{60,}`, Entropy: 3},
		{ID: "groq-api-key", Regex: `\bgsk_[A-Za-z0-9]{48,}`, Entropy: 3},
		{ID: "google-oauth-token", Regex: `\b(?:ya29\.[\w.-]{50,}|GOCSPX-[\w-]{28})`, Entropy: 3},
		{ID: "supabase-secret-key", Regex: `\bsb_secret_[\w-]{30,}`, Entropy: 3},
		{ID: "webhook-secret", Regex: `\bwhsec_[A-Za-z0-9+/]{32,}`, Entropy: 3},
		{ID: "docker-access-token", Regex: `\bdckr_[op]at_[\w-]{27,}`, Entropy: 3},
		{ID: "discord-webhook", Regex: `discord(?:app)?\.com/api/webhooks/\d{17,20}/([\w-]{60,})`, Entropy: 3},
		{ID: "telegram-bot-api-token", Regex: `/bot(\d{8,12}:AA[\w-]{33})`, Entropy: 3},
		{ID: "azure-sas-signature", Regex: `[?&]sig=([A-Za-z0-9%+/]{42,}=?)`, Entropy: 3},
	}
}

type ruleSet struct {
	rules    []rule
	leads    *automaton
	plainIDs *plainIDs
}

func loadRules() *ruleSet {
	set := &ruleSet{rules: readers(), plainIDs: newPlainIDs()}
	for _, p := range append(gitleaksPatterns(), ownPatterns()...) {
		set.rules = append(set.rules, p.rule())
	}
	set.leads = newAutomaton(set.rules)
	return set
}

// scan is one pass over one text.
type scan struct {
	*finder
	text     string
	naming   bool // only its start is searched for leads
	found    []Finding
	resume   map[uint16]int // by rule
	readTo   map[column]int
	lower    string          // the text in lower case, once it is needed
	mentions map[string]bool // by keyword
}

func (sc *scan) add(kind string, start, end int) {
	// A backslash at the end belongs to the escape that follows, as in \" around a value in nested JSON.
	if end = start + len(strings.TrimRight(sc.text[start:end], `\`)); end > start {
		sc.found = append(sc.found, Finding{Kind: kind, Class: Secret, Start: start, End: end})
	}
}

// mentioned reports whether a keyword is anywhere in the text.
func (sc *scan) mentioned(keyword string) bool {
	if sc.mentions == nil {
		sc.lower, sc.mentions = strings.ToLower(sc.text), map[string]bool{}
	}
	is, known := sc.mentions[keyword]
	if !known {
		is = strings.Contains(sc.lower, keyword)
		sc.mentions[keyword] = is
	}
	return is
}

// search tries the rules at the leads in text[:limit]. With a limit, it is for the value that follows a name.
func (f *finder) search(text string, limit int) []Finding {
	var sc *scan
	names := text[:limit]
	for end, state := f.leads.next(names, 0, 0); end >= 0; end, state = f.leads.next(names, end, state) {
		if sc == nil {
			sc = &scan{finder: f, text: text, naming: limit < len(text)}
		}
		for _, hit := range f.leads.hits(state) {
			r, at := &f.rules[hit.rule], end-int(hit.length)
			if limit < len(text) && !r.named || sc.resume != nil && at < sc.resume[hit.rule] {
				continue
			}
			if f.effort += leadCost; f.exhausted() {
				return nil
			}
			if resume := r.try(sc, at); resume > 0 {
				if sc.resume == nil {
					sc.resume = map[uint16]int{}
				}
				sc.resume[hit.rule] = resume
			}
		}
	}
	if sc == nil {
		return nil
	}
	return sc.found
}
