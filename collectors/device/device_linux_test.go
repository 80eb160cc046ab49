package device_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/device"
)

func TestDevice(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "device")
}

const (
	uuid      = "sys/class/dmi/id/product_uuid"
	machineID = "etc/machine-id"
	bootID    = "proc/sys/kernel/random/boot_id"
)

func fingerprint(files map[string]string) (string, error) {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return device.FingerprintIn(root)
}

var _ = Describe("Facts", func() {
	It("names the computer and its system", func(ctx context.Context) {
		etc := GinkgoT().TempDir()
		GinkgoT().Setenv("HOST_ETC", etc)
		release := "DISTRIB_ID=Ubuntu\nDISTRIB_RELEASE=24.04\n"
		Expect(os.WriteFile(filepath.Join(etc, "lsb-release"), []byte(release), 0o600)).To(Succeed())

		facts := device.Facts(ctx)
		Expect(os.Hostname()).To(Equal(facts.Hostname))
		Expect([]string{facts.OS, facts.Platform, facts.Arch}).To(Equal([]string{"linux", "ubuntu 24.04", runtime.GOARCH}))
	})
})

var _ = Describe("Fingerprint", func() {
	// The SHA-256 of "halofy device 1\nab-12\ncd34". Devices have stored values made this way.
	const original = "1cfe45a3268427f73fe105de3ca53b53a694ad46b4d0ec6acf6f03a424483db7"

	It("survives a restart and a new name", func() {
		Expect(fingerprint(map[string]string{uuid: "AB-12\n", machineID: "cd34\n", bootID: "1"})).To(Equal(original))
		Expect(fingerprint(map[string]string{uuid: "ab-12", machineID: "cd34", bootID: "2", "etc/hostname": "x"})).
			To(Equal(original))
	})

	It("differs for the same disk in other hardware, and for another system on the same", func() {
		Expect(fingerprint(map[string]string{uuid: "ef-56", machineID: "cd34"})).NotTo(Equal(original))
		Expect(fingerprint(map[string]string{uuid: "ab-12", machineID: "0000"})).NotTo(Equal(original))
	})

	It("makes do with a machine id", func() {
		Expect(fingerprint(map[string]string{"var/lib/dbus/machine-id": "cd34"})).To(HaveLen(len(original)))
	})

	It("is not made up from the boot id", func() {
		sum, err := fingerprint(map[string]string{bootID: "1", machineID: "uninitialized\n"})
		Expect(sum).To(BeEmpty())
		Expect(err).To(MatchError(ContainSubstring("neither a hardware UUID nor a machine id")))
	})

	It("fails rather than change when an identifier cannot be read just now", func() {
		_, err := device.FingerprintIn(fstest.MapFS{uuid: {Mode: fs.ModeDir}, machineID: {Data: []byte("cd34")}})
		Expect(err).To(HaveOccurred())
	})
})
