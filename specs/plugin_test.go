//go:build unix

package specs_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/hosts/plugin"
)

var _ = Describe("The relay in a plugin", func() {
	const (
		denial   = `{"outcome":"deny","message":"Nein, schön wär's."}`
		askOnce  = `console.log(JSON.stringify(await relay("tool", { text: "naïve" })))`
		askedFor = `{"hook_event_name":"tool","text":"naïve"}`
	)
	var (
		node   string
		place  ipc.Place
		target hosts.Target
		frames chan *ipc.Frame
	)
	spec := hosts.Spec{Name: "pi", ProfileVar: "PI_CODING_AGENT_DIR", KeyVars: []string{"OPENAI_BASE_URL"}}

	// serve lets answer deal with each frame, which it is given with its number.
	serve := func(answer func(n int, conn net.Conn)) {
		listener, err := net.Listen("unix", place.Socket())
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		go func(frames chan<- *ipc.Frame) {
			for n := 0; ; n++ {
				conn, err := listener.Accept()
				if err != nil {
					return
				}
				if message, err := ipc.Read(conn); err == nil && message.Kind == ipc.KindFrame {
					frames <- message.Frame()
					answer(n, conn)
				}
				_ = conn.Close()
			}
		}(frames)
	}
	replying := func(reply ipc.Reply) func(int, net.Conn) {
		return func(_ int, conn net.Conn) { _ = reply.Message().Write(conn) }
	}
	// run returns what a body prints, once its process has ended by itself.
	run := func(body string) string {
		GinkgoHelper()
		module := filepath.Join(place.Home, "plugin.mjs")
		Expect(os.WriteFile(module, []byte(plugin.JS(spec, target, body)), 0o600)).To(Succeed())
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, node, module)
		cmd.Dir = place.Home
		cmd.Env = []string{"HOME=" + place.Home, "PI_CODING_AGENT_DIR=/moved", "OPENAI_BASE_URL=private", "OTHER=private"}
		out, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
		return strings.TrimSpace(string(out))
	}
	BeforeEach(func() {
		var err error
		if node, err = exec.LookPath("node"); err != nil {
			Skip("Node.js is not installed")
		}
		place.Home, _ = filepath.EvalSymlinks(shortTempDir())
		frames = make(chan *ipc.Frame, 100)
		target = hosts.Target{
			Hook:    []string{programs.Path("halofy-hook"), "--entry", "account", "--home", place.Home, "pi"},
			Service: hosts.Service{Socket: place.Socket(), Hold: "~/companion/paused"},
		}
	})

	It("sends the frame that halofy-hook would, with no key in it", func() {
		serve(replying(ipc.Reply{Stdout: []byte(denial)}))
		Expect(os.Mkdir(place.Own(), 0o700)).To(Succeed())
		Expect(os.WriteFile(place.Hold(), nil, 0o600)).To(Succeed())

		for _, socket := range []string{place.Socket(), ""} {
			target.Service.Socket = socket
			printed := run(askOnce + `; console.log(process.pid)`)
			frame := <-frames
			Expect(printed).To(Equal(fmt.Sprint(denial, "\n", frame.Parent)))
			Expect(frame.ID).NotTo(BeEmpty())
			Expect(frame).To(Equal(&ipc.Frame{
				ID: frame.ID, Parent: frame.Parent, Args: []string{"pi", "tool"}, Entry: ipc.AccountEntry, Dir: place.Home,
				Env:     []string{"HOME=" + place.Home, "PI_CODING_AGENT_DIR=/moved", "OPENAI_BASE_URL=set"},
				Payload: []byte(askedFor), Held: true,
			}))
		}
	})

	It("follows links when it is asked, as halofy-hook does", func() {
		in := func(name string) string { return filepath.Join(place.Home, name) }
		Expect(os.Symlink("companion", in("link"))).To(Succeed())
		Expect(os.Symlink("unwritten", in("draft"))).To(Succeed())
		Expect(os.Symlink("loop", in("loop"))).To(Succeed())
		Expect(os.Mkdir(place.Own(), 0o700)).To(Succeed())
		answers := make(chan map[string]string, 4)
		serve(func(n int, conn net.Conn) {
			for _, paths := range [][]string{{in("link/new/file"), in("no link"), in("draft")}, {in("companion"), in("loop")}} {
				links, _ := ipc.AskLinks(conn, paths)
				answers <- links
			}
			replying(ipc.Reply{Stdout: []byte(denial)})(n, conn)
		})
		for _, target.Service.Socket = range []string{place.Socket(), ""} {
			Expect(run(askOnce)).To(Equal(denial))
			Expect(<-answers).To(Equal(map[string]string{
				in("link/new/file"): in("companion/new/file"), in("draft"): in("unwritten"),
			}))
			Expect(<-answers).To(Equal(map[string]string{}))
		}
	})

	It("keeps events in order, apart, and as they were at the call", func() {
		serve(replying(ipc.Reply{}))
		Expect(run(`const event = { n: 0 }; for (; event.n < 50; event.n++) relay("e", event);`)).To(BeEmpty())
		ids := map[string]bool{}
		for n := range 50 {
			frame := <-frames
			Expect(frame.Payload).To(MatchJSON(fmt.Sprintf(`{"hook_event_name":"e","n":%d}`, n)))
			ids[frame.ID] = true
		}
		Expect(ids).To(HaveLen(50))
	})

	DescribeTable("repeats an event through the hook, under the same id, when the service",
		func(fail func(net.Conn)) {
			serve(func(n int, conn net.Conn) {
				if n == 0 {
					fail(conn)
				} else {
					replying(ipc.Reply{Stdout: []byte(denial)})(n, conn)
				}
			})
			Expect(run(askOnce)).To(Equal(denial))
			Expect(<-frames).To(Equal(<-frames))
		},
		Entry("hangs up", func(net.Conn) {}),
		Entry("answers with something else", func(conn net.Conn) { _, _ = conn.Write([]byte("not a reply")) }),
		Entry("stays silent", func(conn net.Conn) { _, _ = conn.Read(make([]byte, 1)) }),
	)

	It("reads an answer that comes in pieces", func() {
		serve(replying(ipc.Reply{Stdout: []byte(`{"message":"` + strings.Repeat("é", 1<<19) + `"}`)}))
		Expect(run(`console.log((await relay("e")).message === "é".repeat(1 << 19))`)).To(Equal("true"))
	})

	It("still asks about an event that is too large, or cannot be written as JSON", func() {
		serve(replying(ipc.Reply{Stdout: []byte(denial)}))
		Expect(run(`for (const value of ["x".repeat(40 << 20), 1n]) console.log((await relay("e", { value })).outcome)`)).
			To(Equal("deny\ndeny"))
		size := len((<-frames).Payload) // a failure would otherwise print it all
		Expect(size).To(Equal(ipc.MaxPayload))
		Expect(<-frames).To(And(HaveField("Args", []string{"pi", "e"}), HaveField("Payload", BeEmpty())))
	})

	It("starts the companion when the reply asks", func() {
		started := filepath.Join(place.Home, "started")
		target.Service.Companion = []string{"/bin/sh", "-c", `: > "$0"`, started}
		serve(replying(ipc.Reply{Summon: true}))
		Expect(run(askOnce)).To(Equal("undefined"))
		Eventually(started).Should(BeAnExistingFile())
	})

	It("is silent when Halofy is gone", func() {
		target.Hook[0] = filepath.Join(place.Home, "halofy-hook")
		Expect(run(askOnce + ";" + askOnce)).To(Equal("undefined\nundefined"))
	})
})
