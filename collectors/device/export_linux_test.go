package device

import "io/fs"

// FingerprintIn is Fingerprint with another root.
func FingerprintIn(root fs.FS) (string, error) { return fingerprint(identifiersIn(root)) }
