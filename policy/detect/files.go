package detect

import (
	"path"
	"slices"
	"strings"
)

// credentialFiles are the ends of the paths of files that hold credentials, in lower case.
var credentialFiles = []string{
	".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", ".secrets",
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key", ".ssh/*", ".gnupg/private-keys-v1.d/*",
	"*.pem", "*.key", "*.p12", "*.pfx", "*.p8", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.keychain-db",
	".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf", ".htpasswd", ".s3cfg",
	".git-credentials", "git/credentials", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml",
	".m2/settings.xml", ".gradle/gradle.properties", "composer/auth.json", ".vault-token", "rclone.conf",
	".aws/credentials", ".aws/sso/cache/*", ".aws/cli/cache/*", ".kube/config", "kubeconfig", "*.kubeconfig",
	"kubeconfig.yaml", ".docker/config.json", ".dockercfg", "containers/auth.json", "gh/hosts.yml", "github cli/hosts.yml",
	"glab-cli/config.yml", "gcloud/credentials.db", "gcloud/access_tokens.db", "gcloud/legacy_credentials/*/*",
	"application_default_credentials.json", "credentials.json", "client_secret*.json", "service-account*.json",
	".azure/accesstokens.json", ".azure/msal_token_cache.*", ".azure/service_principal_entries.*",
	"*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.backup", ".terraformrc", "credentials.tfrc.json",
	"secrets.yml", "secrets.yaml", "secrets.json", "secrets.toml", "huggingface/token",
	// The coding agents' own, and Halofy's.
	".credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json", "opencode/auth.json",
	".pi/agent/auth.json", "cursor/auth.json", ".hermes/auth.json", ".grok/auth.json", ".copilot/config.json",
	"github-copilot/hosts.json", "github-copilot/apps.json", ".kimi/credentials/*", ".openclaw/credentials/*",
	"auth-profiles.json", "admin.token", "halofy/agent.yaml",
	// The system's.
	"etc/shadow", "etc/shadow-", "etc/gshadow", "etc/master.passwd", "proc/*/environ", "proc/*/task/*/environ",
	"run/secrets/*", "serviceaccount/token",
}

// harmlessFiles are names that match above and hold no secret.
var harmlessFiles = []string{
	"*.pub", "known_hosts*", "authorized_keys*", "allowed_signers", "*.example", "*.sample", "*.template", "*.dist",
	"*.tmpl", "*.example.*", "*.sample.*", "example.*", "sample.*", "*.md", "*.d.ts",
	"process.env", "import.meta.env", // what code says, and searches look for
}

// CredentialFile reports whether a path, with either slash and in any case, names a file that holds credentials.
// A glob does if it singles such files out, as ".env*" and "~/.aws/*" do and "*" and "*.json" do not.
func CredentialFile(name string) bool {
	const longestPath = 4096
	name = strings.ToLower(strings.ReplaceAll(name[max(0, len(name)-longestPath):], `\`, "/"))
	name = path.Clean(name)
	possible := func(pattern string) bool { return mayFit(pattern, name) }
	if !strings.ContainsAny(name, "*?[") && !slices.ContainsFunc(credentialFiles, possible) {
		return false
	}
	parts := strings.Split(name, "/")
	base := parts[len(parts)-1]
	sshConfig := base == "config" && len(parts) > 1 && parts[len(parts)-2] == ".ssh"
	if sshConfig || slices.ContainsFunc(harmlessFiles, func(pattern string) bool { return matches(pattern, base) }) {
		return false
	}
	return slices.ContainsFunc(credentialFiles, func(pattern string) bool { return endsIn(parts, pattern) })
}

// mayFit is the quick test that most paths fail: a match needs the pattern's last run of plain text.
func mayFit(pattern, name string) bool {
	last := pattern[len(pattern)-1]
	if last != '*' && last != name[len(name)-1] {
		return false
	}
	pattern = strings.TrimRight(pattern, "*/")
	return strings.Contains(name, pattern[strings.LastIndexByte(pattern, '*')+1:])
}

func matches(pattern, name string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		return pattern == name
	}
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}

// endsIn reports whether the last parts of a path fit a pattern. The parts may be globs themselves.
func endsIn(parts []string, pattern string) bool {
	first := len(parts) - 1 - strings.Count(pattern, "/")
	if first < 0 {
		return false
	}
	i := first
	for want := range strings.SplitSeq(pattern, "/") {
		// A glob has to spell the start of the pattern. After that, the folder has singled the file out.
		part := parts[i]
		spelt := i > first || strings.IndexAny(part, "*?[") >= 3 || want[0] == '.' && strings.HasPrefix(part, want[:2])
		fits := matches(want, part) || matches(want, strings.TrimRight(part, "*")) || spelt && matches(part, want)
		if !fits {
			return false
		}
		i++
	}
	return true
}
