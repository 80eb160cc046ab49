package detect

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// Pieces that gitleaks' expressions share.
const (
	// restOfName stands before a keyword. It changes no secret, and without it a match starts at the keyword.
	restOfName = `[\w.-]{0,50}?`
	// endInCode is what may follow a secret in a source file. In a conversation, so may punctuation.
	endInCode = `(?:[\x60'"\s;]|\\[nr]|$)`
	endInText = `(?:[\x60'"\s;,.:!?&<>)\]}\\]|$)`
)

// gitleaksPatterns reads the rules that gitleaks embeds. It panics if they do not parse, which the specs rule out.
func gitleaksPatterns() []*pattern {
	var file struct {
		Allowlist *allowlist
		Rules     []*pattern
	}
	if err := toml.NewDecoder(strings.NewReader(config.DefaultConfig)).Decode(&file); err != nil {
		panic(err)
	}
	var patterns []*pattern
	for _, p := range file.Rules {
		// A rule for files of a certain name does not apply to text, here as in gitleaks.
		if p.Path == "" && p.adapt() {
			p.Allowlists = append(p.Allowlists, file.Allowlist)
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// adapt fits a rule that was made for reporting on repositories to redacting conversations, or returns false.
func (p *pattern) adapt() bool {
	p.named = strings.Contains(p.Regex, restOfName)
	p.Regex = strings.ReplaceAll(p.Regex, restOfName, "")
	switch p.ID {
	case "curl-auth-header", "curl-auth-user", kindPrivateKey:
		// These span any amount of unrelated text. Readers find the same secrets in linear time.
		return false
	case "discord-client-id":
		return false // it is public, and any id of a channel or person looks the same
	case kindGeneric:
		// In go.sum, "oauth2 v0.1.0 h1:" reads as a name.
		p.confirm = func(before, secret string) bool { return isOpaque(secret) && !strings.HasSuffix(before, " h1:") }
		return true // with a looser end it would match ordinary code
	case "sourcegraph-access-token":
		// Its oldest form is any commit hash in a text that names the company.
		p.Regex = strings.Replace(p.Regex, `|[a-fA-F0-9]{40})`, `)`, 1)
	case "vault-service-token":
		p.confirm = func(_, secret string) bool { return isRandom(secret) } // and not a method of s
	case "jwt-base64", "microsoft-teams-webhook":
		p.whole = true // their groups hold a few letters of the secret
	}
	p.Regex = strings.ReplaceAll(p.Regex, endInCode, endInText)
	return true
}
