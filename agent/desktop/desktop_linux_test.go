package desktop_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/desktop"
)

func TestDesktop(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "desktop")
}

const (
	busName = "org.freedesktop.Notifications"
	busPath = "/org/freedesktop/Notifications"
	ourID   = uint32(7)
)

// server is a notification server that only records.
type server struct {
	bus          *dbus.Conn
	capabilities []string
	shown        chan notification
	closed       chan uint32
}

type notification struct {
	Title, Text string
	Actions     []string
	Expiry      int32
}

func (s *server) GetCapabilities() ([]string, *dbus.Error) { return s.capabilities, nil }

func (s *server) Notify(
	_ string, _ uint32, _, title, text string, actions []string, _ map[string]dbus.Variant, expiry int32,
) (uint32, *dbus.Error) {
	s.shown <- notification{title, text, actions, expiry}
	return ourID, nil
}

func (s *server) CloseNotification(id uint32) *dbus.Error {
	s.closed <- id
	return nil
}

func (s *server) emit(signal string, body ...any) {
	Expect(s.bus.Emit(busPath, busName+"."+signal, body...)).To(Succeed())
}

var _ = Describe("The desktop", func() {
	var dir, daemon string
	question := desktop.Question{Title: "--R&D", Text: "<b>Sign in</b>\r\nC:\\new\x1b", Yes: "Sign in", Later: "Later"}

	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		daemon, _ = exec.LookPath("dbus-daemon")
		before := os.Environ()
		DeferCleanup(func() {
			os.Clearenv()
			for _, pair := range before {
				name, value, _ := strings.Cut(pair, "=")
				Expect(os.Setenv(name, value)).To(Succeed())
			}
		})
		os.Clearenv()
		Expect(os.Setenv("PATH", dir)).To(Succeed())
		Expect(os.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(dir, "bus"))).To(Succeed())
	})

	// program installs a stand-in, and returns a way to see the arguments that it got.
	program := func(name, script string) func() []string {
		path := filepath.Join(dir, name)
		script = "#!/bin/sh\nprintf '%s\\0' \"$@\" >\"$0.args\"\n" + script
		Expect(os.WriteFile(path, []byte(script), 0o700)).To(Succeed())
		return func() []string {
			args, _ := os.ReadFile(path + ".args")
			return strings.Split(strings.TrimSuffix(string(args), "\x00"), "\x00")
		}
	}
	asking := func(ctx context.Context) <-chan desktop.Answer {
		answered := make(chan desktop.Answer, 1)
		go func() {
			defer GinkgoRecover()
			answer, err := desktop.Ask(ctx, question)
			Expect(err).NotTo(HaveOccurred())
			answered <- answer
		}()
		return answered
	}

	It("is there with a display, unless that is reached over SSH", func() {
		Expect(desktop.Available()).To(BeFalse())
		Expect(os.Setenv("WAYLAND_DISPLAY", "wayland-0")).To(Succeed())
		Expect(desktop.Available()).To(BeTrue())
		Expect(os.Setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 22")).To(Succeed())
		Expect(desktop.Available()).To(BeFalse())
	})

	It("opens web pages and nothing else", func() {
		Expect(desktop.Open("https://halofy.example.com/")).To(MatchError(ContainSubstring("no browser")))
		args := program("xdg-open", "")
		for _, page := range []string{"", "--help", "file:///bin/sh", "https:", "ssh://example.com"} {
			Expect(desktop.Open(page)).To(MatchError(ContainSubstring("only an http")))
		}
		Expect(desktop.Open("https://halofy.example.com/connect?code=A&b=$(c)")).To(Succeed())
		Eventually(args).Should(HaveExactElements("https://halofy.example.com/connect?code=A&b=$(c)"))
	})

	Describe("without a session bus", func() {
		It("says why nothing could be shown", func(ctx context.Context) {
			_, err := desktop.Ask(ctx, question)
			Expect(err).To(MatchError(And(ContainSubstring("no session bus"), ContainSubstring("neither zenity nor kdialog"))))
			Expect(desktop.Notify(ctx, "Title", "Text")).To(MatchError(ContainSubstring("neither zenity nor kdialog")))

			program("zenity", "echo 'cannot open display: :9' >&2; exit 1")
			_, err = desktop.Ask(ctx, question)
			Expect(err).To(MatchError(ContainSubstring("cannot open display")))
		})

		DescribeTable("asks in a dialog",
			func(ctx context.Context, name, script string, want desktop.Answer) {
				args := program(name, script)
				Expect(desktop.Ask(ctx, question)).To(Equal(want))
				Expect(args()).To(ContainElement("--title=--R&D"))
				Expect(args()).To(Or(
					ContainElements("--no-markup", "--text=<b>Sign in</b>\nC:\\new\ufffd"),
					ContainElement("--yesno=<qt>&lt;b&gt;Sign in&lt;/b&gt;<br>C:&#92;new\ufffd</qt>")))
			},
			EntryDescription("%s: %s"),
			Entry(nil, "zenity", "echo Sign in; exit 1", desktop.Accepted),
			Entry(nil, "zenity", "echo Later; exit 1", desktop.Postponed),
			Entry(nil, "zenity", "exit 1", desktop.Dismissed),
			Entry(nil, "kdialog", "exit 0", desktop.Accepted),
			Entry(nil, "kdialog", "exit 1", desktop.Postponed),
			Entry(nil, "kdialog", "exit 2", desktop.Dismissed),
		)

		It("takes a dialog down when the time is up", func(ctx context.Context) {
			args := program("zenity", "exec /bin/sleep 600")
			ctx, cancel := context.WithCancel(ctx)
			answered := asking(ctx)
			Eventually(args).Should(ContainElement("--question"))
			cancel()
			Eventually(answered).Should(Receive(Equal(desktop.Dismissed)))
		})

		It("tells in a dialog", func(ctx context.Context) {
			args := program("zenity", "")
			Expect(desktop.Notify(ctx, "Title", "Text")).To(Succeed())
			Eventually(args).Should(ContainElements("--info", "--text=Text"))
		})
	})

	Describe("with a session bus", func() {
		BeforeEach(func() {
			if daemon == "" {
				Skip("dbus-daemon is not installed")
			}
			config := filepath.Join(dir, "bus.conf")
			Expect(os.WriteFile(config, []byte(`<busconfig><listen>`+os.Getenv("DBUS_SESSION_BUS_ADDRESS")+`</listen>
				<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
				</busconfig>`), 0o600)).To(Succeed())
			bus := exec.Command(daemon, "--nofork", "--print-address", "--config-file", config)
			address, err := bus.StdoutPipe()
			Expect(err).NotTo(HaveOccurred())
			Expect(bus.Start()).To(Succeed())
			DeferCleanup(func() { _, _ = bus.Process.Kill(), bus.Wait() })
			Expect(bufio.NewReader(address).ReadString('\n')).To(HavePrefix("unix:"))
		})

		serve := func(capabilities ...string) *server {
			bus, err := dbus.Connect(os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(func() { _ = bus.Close() })
			s := &server{bus, capabilities, make(chan notification, 1), make(chan uint32, 1)}
			Expect(bus.Export(s, busPath, busName)).To(Succeed())
			Expect(bus.RequestName(busName, 0)).To(Equal(dbus.RequestNameReplyPrimaryOwner))
			return s
		}

		DescribeTable("asks in a notification that stays, and takes it down",
			func(ctx context.Context, signal string, detail any, want desktop.Answer) {
				s := serve("actions", "body-markup")
				answered := asking(ctx)
				Eventually(s.shown).Should(Receive(Equal(notification{
					Title: "--R&D", Text: "&lt;b&gt;Sign in&lt;/b&gt;\nC:\\new\ufffd",
					Actions: []string{"default", "", "accepted", "Sign in", "postponed", "Later"},
				})))
				s.emit("NotificationClosed", ourID+1, uint32(2))
				s.emit("ActivationToken", ourID, "token")
				s.emit(signal, ourID, detail)
				s.emit("NotificationClosed", ourID, uint32(2))
				Eventually(answered).Should(Receive(Equal(want)))
				Expect(s.closed).To(Receive(Equal(ourID)))
			},
			EntryDescription("%s %v is %s"),
			Entry(nil, "ActionInvoked", "accepted", desktop.Accepted),
			Entry(nil, "ActionInvoked", "default", desktop.Accepted),
			Entry(nil, "ActionInvoked", "postponed", desktop.Postponed),
			Entry(nil, "NotificationClosed", uint32(2), desktop.Dismissed),
		)

		It("waits for a server that is still starting, and not for one that has gone", func(ctx context.Context) {
			answered := asking(ctx)
			Consistently(answered, "300ms").ShouldNot(Receive())
			s := serve("actions")
			Eventually(s.shown).Should(Receive(HaveField("Text", HavePrefix("<b>"))))
			Expect(s.bus.ReleaseName(busName)).To(Equal(dbus.ReleaseNameReplyReleased))
			Eventually(answered).Should(Receive(Equal(desktop.Dismissed)))
		})

		It("takes a notification down when the time is up", func(ctx context.Context) {
			s := serve("actions")
			ctx, cancel := context.WithCancel(ctx)
			answered := asking(ctx)
			Eventually(s.shown).Should(Receive())
			cancel()
			Eventually(answered).Should(Receive(Equal(desktop.Dismissed)))
			Expect(s.closed).To(Receive(Equal(ourID)))
		})

		It("asks in a dialog where notifications have no buttons, but still tells in them", func(ctx context.Context) {
			s := serve("body")
			program("zenity", "echo Later; exit 1")
			Expect(desktop.Ask(ctx, question)).To(Equal(desktop.Postponed))
			Expect(desktop.Notify(ctx, "Signed in", "As ada@example.com")).To(Succeed())
			Expect(s.shown).To(Receive(Equal(notification{"Signed in", "As ada@example.com", []string{}, -1})))
		})
	})
})
