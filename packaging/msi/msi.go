// Package msi builds the Windows installer on Linux, with wixl and msibuild.
//
// product.wxs has the programs and the service, and tables.sql what wixl cannot
// express: the settings, PATH, recovery, unhooking, purging and the order of an
// upgrade. The service itself invites each person at logon, so nothing here does.
package msi

import (
	"context"
	"crypto/sha256"
	_ "embed" // for the sources of the installer
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/google/uuid"

	"halofy-agent/protocol/durable"
)

var (
	//go:embed product.wxs
	product []byte
	//go:embed tables.sql
	tables string
)

// Options says what to build.
type Options struct {
	// Version is a semantic version. Windows is told only its three numbers.
	Version string
	// Programs is the folder with halofy-agent.exe and halofy-hook.exe, for amd64. They are not changed.
	Programs string
	// Out is the folder to write to.
	Out string
	// Epoch is the time that the programs are dated.
	Epoch time.Time
}

// Build writes the installer, and returns its path. It signs the programs and the
// installer if the environment names a certificate; see CertVar.
func Build(ctx context.Context, options Options) (file string, err error) {
	version, err := productVersion(options.Version)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "halofy-msi-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	sign, err := signer(dir)
	if err != nil {
		return "", err
	}
	sum, err := stage(ctx, dir, options, sign)
	if err != nil {
		return "", err
	}
	const built = "built.msi"
	err = run(ctx, dir, "wixl", "-a", "x64", "-o", built,
		"-D", "Version="+version, "-D", "ProductCode="+guid("product", sum), "product.wxs")
	summary := []string{"-s", "Halofy agent", "Halofy agent project", "x64;1033", "{" + guid("package", sum) + "}"}
	for _, edit := range [][]string{queries(), summary} {
		if err == nil {
			err = run(ctx, dir, "msibuild", append([]string{built}, edit...)...)
		}
	}
	if err == nil {
		err = sign(ctx, built) // last, as any edit breaks the signature
	}
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(filepath.Join(dir, built))
	if err = errors.Join(err, os.MkdirAll(options.Out, 0o755)); err != nil {
		return "", err
	}
	file = filepath.Join(options.Out, "halofy-agent_"+options.Version+"_amd64.msi")
	return file, durable.WriteFile(file, data, 0o644)
}

func productVersion(version string) (string, error) {
	v, err := semver.StrictNewVersion(version)
	if err != nil || v.Major() > 255 || v.Minor() > 255 || v.Patch() > 65535 {
		return "", fmt.Errorf("%q cannot be an installer's version; give one like 1.2.3, up to 255.255.65535", version)
	}
	return fmt.Sprintf("%d.%d.%d", v.Major(), v.Minor(), v.Patch()), nil
}

// stage puts wixl's input in dir, and returns a digest of it all.
func stage(ctx context.Context, dir string, options Options, sign signFunc) ([]byte, error) {
	sum := sha256.New()
	sum.Write([]byte(options.Version + string(product) + tables))
	for _, name := range []string{"halofy-agent.exe", "halofy-hook.exe"} {
		program, err := os.ReadFile(filepath.Join(options.Programs, name))
		if err != nil {
			return nil, err
		}
		staged := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(staged, program, 0o644), sign(ctx, name)); err != nil {
			return nil, err
		}
		program, err = os.ReadFile(staged)
		if err := errors.Join(err, os.Chtimes(staged, options.Epoch, options.Epoch)); err != nil {
			return nil, err
		}
		sum.Write(program)
	}
	return sum.Sum(nil), os.WriteFile(filepath.Join(dir, "product.wxs"), product, 0o644)
}

// guid makes one of the two codes by which Windows tells installers apart. The same
// input gives the same product, and any other installs as an upgrade of it.
func guid(purpose string, sum []byte) string {
	return strings.ToUpper(uuid.NewSHA1(uuid.NameSpaceOID, append([]byte(purpose), sum...)).String())
}

// queries returns tables.sql as arguments for msibuild.
func queries() []string {
	properties := map[string]string{
		"server": "SERVER", "enroll_token": "ENROLL_TOKEN", "ca_file": "CA_FILE", "proxy": "PROXY",
	}
	var script strings.Builder
	_ = template.Must(template.New("").Parse(tables)).Execute(&script, properties)
	var args []string
	for statement := range strings.SplitSeq(regexp.MustCompile(`(?m)^--.*`).ReplaceAllString(script.String(), ""), ";\n") {
		if words := strings.Fields(statement); len(words) > 0 {
			args = append(args, "-q", strings.Join(words, " "))
		}
	}
	return args
}

func run(ctx context.Context, dir, tool string, args ...string) error {
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not installed; on Debian, run: apt-get install wixl msitools osslsigncode", tool)
	} else if err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, out)
	}
	return nil
}
