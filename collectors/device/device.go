// Package device tells what computer this is.
//
// Facts are for people to read, and may change. The fingerprint is for noticing
// that a disk was cloned, so it is made only of what survives a restart, a
// rename and a change of network.
package device

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v3/host"

	"halofy-agent/protocol"
)

// Facts describes the computer, leaving empty what cannot be learned. The caller sets Agent and Managed.
func Facts(ctx context.Context) protocol.Device {
	hostname, _ := os.Hostname()
	platform, _, version, _ := host.PlatformInformationWithContext(ctx)
	// The kernel's word, since under emulation this program's own is another.
	arch, _ := host.KernelArch()
	switch arch {
	case "":
		arch = runtime.GOARCH
	case "x86_64":
		arch = "amd64"
	case "aarch64":
		arch = "arm64"
	}
	return protocol.Device{
		Hostname: hostname, OS: runtime.GOOS, Platform: strings.TrimSpace(platform + " " + version), Arch: arch,
	}
}

// Fingerprint returns a hash of the hardware's and the installed system's
// identifiers. On Linux only root can read the first, so compare fingerprints
// only if they were taken with the same rights.
func Fingerprint(ctx context.Context) (string, error) {
	return fingerprint(identifiers(ctx))
}

// fingerprint is stored by those who call Fingerprint. Changing it makes every device look cloned.
func fingerprint(hardware, system string, err error) (string, error) {
	if err == nil && hardware == "" && system == "" {
		err = errors.New("it has neither a hardware UUID nor a machine id")
	}
	if err != nil {
		return "", fmt.Errorf("identify this computer: %w", err)
	}
	ids := strings.ToLower("halofy device 1\n" + hardware + "\n" + system)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(ids))), nil
}
