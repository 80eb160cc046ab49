//go:build native

// These specs use the console in real Chromium, on the throwaway device that
// specs/sandbox makes. No file outlasts that, so pictures of the pages are printed:
//
//	go test -tags native -v ./specs/browser -args -pictures |
//		while read -r tag name png; do [ "$tag" = picture ] && echo "$png" | base64 -d >"$name.png"; done
package browser_test

import (
	"context"
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

var pictures = flag.Bool("pictures", false, "use a larger fleet, and print a picture of every page")

const patience = time.Minute

func TestMain(m *testing.M) {
	sandbox.Enter()
	os.Exit(m.Run())
}

func TestBrowser(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "browser")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// tab is a Chromium with one tab and a profile of its own.
type tab struct {
	ctx context.Context

	mu                 sync.Mutex
	requests, breaches []string // the addresses that it asked for, and what the content policy refused
}

func newTab() *tab {
	GinkgoHelper()
	program, err := exec.LookPath("chromium")
	Expect(err).NotTo(HaveOccurred(), "install the package chromium")
	// It goes with the sandbox. Removing it here would race with the browser's children, which outlive it a little.
	home := must(os.MkdirTemp("", "chromium"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.UserDataDir(filepath.Join(home, "profile")), chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH=/usr/bin:/bin"), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true))...)
	t := &tab{}
	t.ctx, _ = chromedp.NewContext(allocator, chromedp.WithListener(t.hear))
	DeferCleanup(func() {
		_ = chromedp.Cancel(t.ctx) // stop ends a browser that does not go by itself
		stop()
	})
	Expect(chromedp.Do(t.ctx)).To(Succeed()) // the browser lasts as long as the context of its first use
	t.become(desk, "light")
	return t
}

func (t *tab) hear(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		t.requests = append(t.requests, e.Request.URL)
	case *log.EventEntryAdded:
		if strings.Contains(e.Entry.Text, "Content Security Policy") {
			t.breaches = append(t.breaches, e.Entry.Text)
		}
	}
}

func (t *tab) heard() (requests, breaches []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.requests, t.breaches
}

func run[T any](t *tab, action chromedp.Action[T]) T {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	return must(chromedp.Run(ctx, action))
}

// The widths of a screen.
const desk, phone = 1360, 390

func (t *tab) become(width int64, scheme string) {
	GinkgoHelper()
	run(t, chromedp.EmulateViewport(width, 860))
	must(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
}

// arrive does what leads to another page, and returns when that has loaded.
func (t *tab) arrive(step chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	response := must(chromedp.RunResponse(ctx, step))
	Expect(response.Status).To(BeEquivalentTo(200), t.text)
}

func (t *tab) open(address string) {
	GinkgoHelper()
	t.arrive(chromedp.Navigate(address))
}

// choose tabs to the first link or button that has some text, and presses Enter. These specs have no mouse.
func (t *tab) choose(text string) {
	GinkgoHelper()
	t.tabTo(fmt.Sprintf(`it.matches("a, button") && it.innerText.includes(%q)`, text))
	t.arrive(chromedp.KeyEvent(kb.Enter))
}

// fill tabs to a field and types in it, over what it had.
func (t *tab) fill(name, text string) {
	GinkgoHelper()
	t.tabTo(fmt.Sprintf(`it.name == %q`, name))
	run(t, chromedp.KeyEvent(text))
}

func (t *tab) tabTo(condition string) {
	GinkgoHelper()
	for range 200 {
		if run(t, chromedp.Evaluate[bool](`(it => `+condition+`)(document.activeElement)`)) {
			return
		}
		run(t, chromedp.KeyEvent(kb.Tab))
	}
	Fail("the Tab key never reached an element with " + condition + " in:\n" + t.text())
}

func (t *tab) text() string { return run(t, chromedp.Evaluate[string](`document.body.innerText`)) }

func (t *tab) picture(name string) {
	GinkgoHelper()
	if *pictures {
		fmt.Println("\npicture", name, base64.StdEncoding.EncodeToString(run(t, chromedp.FullScreenshot(100))))
	}
}
