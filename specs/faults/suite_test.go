//go:build linux

// These specs cause faults in the built programs. Each ends in recovery, with nothing lost or doubled
// and the gate shut, or in a finding of doctor's whose remedy the spec then carries out.
//
// With the tag native they are those that need mounts and accounts; without it, all the others.
// "make faults" runs both with -long, which tries every kind of damage on every file by itself.
package faults_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/rig"
)

var (
	long     = flag.Bool("long", false, "run every case, with Ginkgo's seed in place of a fixed one")
	programs rig.Programs
)

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "faults")
}

var _ = BeforeSuite(func() {
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	dir := tempDir()
	if programs = rig.Programs(dir); !clockCanBeSet() {
		Expect(rig.Build(dir)).To(Equal(programs))
		return
	}
	added, source := map[string]string{}, filepath.Join(dir, "clock.go")
	write(source, `package main; import _ "halofy-agent/specs/faults/testdata/clock"`)
	for _, name := range []string{"halofy-agent", "halofy-server"} {
		added[must(filepath.Abs("../../cmd/"+name+"/clock.go"))] = source
		Expect(os.WriteFile(programs.Path(name+".clock"), make([]byte, 8), 0o644)).To(Succeed())
	}
	overlay := filepath.Join(dir, "overlay.json")
	write(overlay, string(must(json.Marshal(rig.Fields{"Replace": added}))))
	build := exec.Command("go", "build", "-overlay", overlay, "-ldflags=-s -checklinkname=0", "-o", dir, "../../cmd/...")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(out))
})

func clockCanBeSet() bool { return runtime.GOARCH == "amd64" && os.Getenv(rig.RaceReports) == "" }

// setClock puts the clock of some programs ahead of the true time, at once and until the spec ends.
func setClock(ahead time.Duration, names ...string) {
	GinkgoHelper()
	if !clockCanBeSet() {
		Skip("the programs' clock can be set only on amd64, and without the race detector")
	}
	set := func(name string, ahead time.Duration) error {
		file := must(os.OpenFile(programs.Path(name+".clock"), os.O_WRONLY, 0))
		return errors.Join(binary.Write(file, binary.NativeEndian, int64(ahead.Seconds())), file.Close())
	}
	for _, name := range names {
		Expect(set(name, ahead)).To(Succeed())
		DeferCleanup(set, name, time.Duration(0))
	}
}

// tempDir leaves room for a socket's path, and lets other accounts in.
func tempDir() string {
	GinkgoHelper()
	dir := must(os.MkdirTemp("/tmp", "halofy-"))
	DeferCleanup(func() { Eventually(os.RemoveAll).WithArguments(dir).Should(Succeed()) })
	Expect(os.Chmod(dir, 0o755)).To(Succeed())
	return dir
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func write(path, text string) {
	GinkgoHelper()
	Expect(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))).To(Succeed())
}

func read(path string) string {
	GinkgoHelper()
	return string(must(os.ReadFile(path)))
}
