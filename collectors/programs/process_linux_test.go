package programs_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/programs"
	"halofy-agent/hosts"
)

var _ = Describe("A running host", func() {
	ctx := context.Background()
	spec := hosts.Spec{Name: "sample", Program: hosts.Program{
		Command: "samplehost", Package: "@example/sample",
		Layouts: []hosts.Layout{{Name: "daemon", Path: "releases/{version}*/bin/samplehost"}},
	}}
	const pkg = "node_modules/@example/sample-linux-x64/"
	var d disk
	BeforeEach(func() {
		d = newDisk()
		d.write(pkg+"package.json", `{"version": "1.2.3-linux-x64"}`)
	})
	// start runs a copy of the shell as the host, and returns the process id of a hook of it.
	start := func(name string) (hook int) {
		shell, err := os.ReadFile("/bin/sh")
		Expect(err).NotTo(HaveOccurred())
		d.write(name, string(shell))
		d.write("script", `/bin/sh -c 'echo $$; read -r line'; exit 0`)
		cmd := &exec.Cmd{Path: d.path(name), Args: []string{"sh", d.path("script")}, Env: []string{}}
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		Expect(cmd.Start()).To(Succeed())
		DeferCleanup(cmd.Wait)
		DeferCleanup(in.Close)
		Expect(fmt.Fscan(out, &hook)).To(Equal(1))
		return hook
	}
	identify := func(pid int) programs.Program {
		program, ok := programs.Identify(ctx, spec, pid)
		Expect(ok).To(BeTrue())
		return program
	}

	DescribeTable("is identified from its hook, and listed",
		func(name, layout, version string) {
			Expect(identify(start(name))).
				To(Equal(programs.Program{Host: "sample", Path: d.path(name), Layout: layout, Version: version}))
			Expect(programs.Running(ctx, []hosts.Spec{spec})).
				To(HaveKeyWithValue("sample", BeTemporally("~", time.Now(), time.Minute)))
		},
		Entry(nil, "releases/0.177.4-x86_64-unknown-linux-musl/bin/samplehost", "daemon", "0.177.4"),
		Entry(nil, pkg+"samplehost", "npm", "1.2.3"),
		Entry(nil, "anywhere/samplehost", "", ""),
	)

	It("is identified by its script, under an interpreter", func() {
		d.write(pkg+"cli.js", "")
		d.link("script", pkg+"cli.js")
		Expect(identify(start("node")).Version).To(Equal("1.2.3"))
	})

	It("is not given the version of an update that has replaced it", func() {
		hook := start(pkg + "samplehost")
		Expect(os.Remove(d.path(pkg + "samplehost"))).To(Succeed())
		Expect(identify(hook)).To(And(HaveField("Layout", "npm"), HaveField("Version", "")))
	})

	It("is not mistaken for a program of a similar name", func() {
		other := hosts.Spec{Name: "other", Program: hosts.Program{Command: "otherhost"}}
		for _, pid := range []int{start("otherhost-monitor"), 0, -1} {
			_, ok := programs.Identify(ctx, other, pid)
			Expect(ok).To(BeFalse())
		}
		Expect(programs.Running(ctx, []hosts.Spec{other})).To(BeEmpty())
	})
})
