//go:build wine && linux

// Package wine_test installs the real msi under Wine 10, against a Linux server on loopback.
//
// Wine has one account, which may do anything. So these specs show that the installer and the
// programs work together, and nothing about what Windows would refuse to an ordinary account.
package wine_test

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

func wineRoot() string { return filepath.Join(sandbox.Tools(), "roots", "wine") }

func TestMain(m *testing.M) {
	if !sandbox.Inside() { // the first time, this takes the network and a few minutes
		prepare := exec.Command("../sandbox/debian-root", wineRoot(), "trixie", "wine,wine64")
		prepare.Stdout, prepare.Stderr = os.Stdout, os.Stderr
		if err := prepare.Run(); err != nil {
			log.Fatal("making a Debian root with Wine 10: ", err)
		}
	}
	sandbox.Enter()
	os.Exit(m.Run())
}

func TestWine(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(300 * time.Millisecond)
	RunSpecs(t, "Wine")
}

// pc is a Windows machine: a Debian root with Wine in it. The sandbox discards its changes.
type pc struct{ root string }

func boot() pc {
	GinkgoHelper()
	p := pc{wineRoot()}
	Expect(sandbox.Inside()).To(BeTrue())
	for _, dir := range []string{"/proc", "/dev"} {
		Expect(syscall.Mount(dir, p.root+dir, "", syscall.MS_BIND|syscall.MS_REC, "")).To(Succeed())
	}
	// The second boot is under a server that stays, and with it Windows' services.
	Expect(p.unix("", "/bin/sh", "-ec", "wineboot -i; wineserver -w; wineserver -p; wineboot").Err()).To(Succeed())
	return p
}

// path returns where a path on drive C: is for this process.
func (p pc) path(windows string) string {
	return filepath.Join(p.root, "root/.wine/drive_c", strings.ReplaceAll(windows[len("C:"):], `\`, "/"))
}

func (p pc) read(windows string) string {
	data, _ := os.ReadFile(p.path(windows))
	return string(data)
}

func (p pc) write(windows, text string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(p.path(windows)), 0o755)).To(Succeed())
	Expect(os.WriteFile(p.path(windows), []byte(text), 0o644)).To(Succeed())
}

// run runs a Windows program.
func (p pc) run(argv ...string) rig.Result { return p.feed("", argv...) }

func (p pc) feed(stdin string, argv ...string) rig.Result {
	return p.unix(stdin, append([]string{"/usr/bin/wine"}, argv...)...)
}

// must is the output of a Windows program that has to succeed.
func (p pc) must(argv ...string) string {
	GinkgoHelper()
	result := p.run(argv...)
	Expect(result.Err()).To(Succeed(), argv[0])
	return result.Stdout
}

// unix collects output in files, because whatever Wine leaves running would hold a pipe open.
func (p pc) unix(stdin string, argv ...string) rig.Result {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var streams [2]*os.File
	for i := range streams {
		var err error
		streams[i], err = os.CreateTemp("", "wine")
		Expect(err).NotTo(HaveOccurred())
		defer streams[i].Close()
	}
	cmd := exec.CommandContext(ctx, "/usr/bin/env", argv...)
	cmd.Env = []string{
		"HOME=/root", "USER=root", "PATH=/usr/bin", "LANG=C.UTF-8", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=",
	}
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: p.root}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), streams[0], streams[1]
	err := cmd.Run()
	Expect(cmd.ProcessState).NotTo(BeNil(), "%v", err)
	stdout, _ := os.ReadFile(streams[0].Name())
	stderr, _ := os.ReadFile(streams[1].Name())
	return rig.Result{Exit: cmd.ProcessState.ExitCode(), Stdout: string(stdout), Stderr: string(stderr)}
}

// processes returns the ids of the programs whose command line has a text.
func processes(text string) []string {
	var ids []string
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(strings.ReplaceAll(string(line), "\x00", " "), text) {
			ids = append(ids, filepath.Base(filepath.Dir(file)))
		}
	}
	return ids
}
