// Package gpg signs with a key in the administrator's own GnuPG keyring. The
// secret never passes through this program, so it may be on a smart card.
package gpg

import (
	"context"
	"fmt"
	"path/filepath"

	"halofy-agent/packaging/tool"
)

// KeyVar names the key to sign with, by fingerprint or address.
const KeyVar = "HALOFY_GPG_KEY"

// Key is a key in the keyring.
type Key string

// Check fails unless the keyring has the key's secret half.
func (k Key) Check(ctx context.Context) error {
	if err := tool.Run(ctx, nil, "gpg", "--list-secret-keys", "--", string(k)); err != nil {
		return fmt.Errorf("%s names no secret key; `gpg --list-secret-keys` shows those that you have: %w", KeyVar, err)
	}
	return nil
}

// SignDeb adds an origin signature, which debsig-verify checks: one more member
// that signs all the others. Debian 12's debsigs would make it with SHA-1.
func (k Key) SignDeb(ctx context.Context, file string) error {
	const script = `cd "$(dirname "$1")"
		ar p "$1" | gpg --local-user "$2" --detach-sign >_gpgorigin
		ar qD "$1" _gpgorigin
		rm _gpgorigin`
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	return tool.Run(ctx, nil, "bash", "-o", "pipefail", "-ec", script, "bash", file, string(k))
}

// SignRPM adds the signature that rpm and dnf check.
func (k Key) SignRPM(ctx context.Context, file string) error {
	return tool.Run(ctx, nil, "rpmsign", "--addsign", "--define", "__gpg /usr/bin/gpg", "--key-id", string(k), file)
}

// SignDetached writes a file's signature beside it, with the suffix .asc.
func (k Key) SignDetached(ctx context.Context, file string) error {
	return tool.Run(ctx, nil, "gpg", "--armor", "--local-user", string(k), "--detach-sign", file)
}

// Export writes the key's public half.
func (k Key) Export(ctx context.Context, file string) error {
	return tool.Run(ctx, nil, "gpg", "--armor", "--output", file, "--export", "--", string(k))
}
