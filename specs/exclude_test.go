//go:build unix

package specs_test

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

var _ = Describe("An excluded folder", func() {
	var w world
	var side string
	BeforeEach(func() {
		w = signedIn("all")
		side = w.Home("sketchbook")
		write(side+"/notes.md", "")
		Expect(os.Symlink(side, w.Home("project", "shortcut"))).To(Succeed())
	})
	sessionIn := func(dir string) *rig.Session {
		s := w.Session()
		s.Dir = dir
		return s
	}
	// shared returns all that the server has, after checking that the folder's name is nowhere in it.
	shared := func() string {
		GinkgoHelper()
		w.agent("sync")
		all := w.ctl("events", "export") + w.ctl("devices", "list", "--json") + w.ctl("audit", "list")
		Expect(all).NotTo(ContainSubstring("sketchbook"))
		Expect(w.filesWith("sketchbook")).NotTo(ContainElement(HavePrefix(w.server.Dir)))
		return all
	}

	It("shares only the metadata of sessions in it, below it or behind a link to it, under the same rules", func() {
		w.agent("exclude", side)
		Expect(w.agent("exclude")).To(Equal(side + "\n"))
		for _, dir := range []string{side, side + "/src", w.Home("project", "shortcut")} {
			s := sessionIn(dir)
			Expect(s.Start()).To(beSilent())
			turn(s, "private", "private")
			Expect(s.Bash("ls", "private")).To(beSilent())
			Expect(s.Bash("terraform destroy -target=private", "")).To(deny("Use the pipeline."))
		}
		turn(sessionIn(w.Home("project")), "at work", "at work")
		Expect(shared()).NotTo(ContainSubstring("private"))
		Expect(w.arrived(event.Usage)).To(HaveLen(4))
		Expect(w.arrived()).To(ContainElements("prompt at work", "reply at work", "prompt", "reply", "gap excluded"))
	})

	It("keeps out the tools that touch it from elsewhere, and the replies that could retell them", func() {
		w.agent("exclude", side)
		s := w.Session()
		turn(s, "first", "before")
		w.agent("sync")
		Expect(s.Tool("Read", rig.Fields{"file_path": side + "/notes.md"}, "private")).To(beSilent())
		Expect(s.Bash("cat shortcut/notes.md", "private")).To(beSilent())
		Expect(s.Bash("cd ../sketch*; cat notes.md", "private")).To(beSilent())
		Expect(s.Bash("cd; grep -r x .", "./sketchbook/notes.md: private")).To(beSilent())
		turn(s, "explain @~/sketchbook/notes.md, which is private", "private")
		Expect(s.Bash("make", "work goes on")).To(beSilent())
		w.Kill()
		Expect(w.Start()).To(Succeed())
		turn(s, "last", "as I said, private")
		Expect(shared()).To(And(Not(ContainSubstring("private")), ContainSubstring("work goes on")))
		Expect(w.arrived()).To(ContainElements("prompt first", "reply before", "prompt last"))
	})

	It("holds during an outage, and for transcripts that are read after it is undone", func() {
		w.agent("exclude", side)
		w.Kill()
		inside, outside := sessionIn(side), w.Session()
		turn(inside, "private", "private")
		Expect(outside.Bash("cat shortcut/notes.md", "private")).To(beSilent())
		turn(outside, "at work", "private")
		Expect(w.Start()).To(Succeed())
		w.agent("exclude", "--undo", w.Home("project", "shortcut"))
		Expect(shared()).To(And(Not(ContainSubstring("private")), ContainSubstring("at work")))

		turn(inside, "open now", "open now")
		Expect(w.archive()).To(ContainElements("prompt open now", "reply open now"))
		Expect(w.Agent("exclude", "--undo", side)).To(fail(1, "not one of the excluded folders"))
	})

	It("takes back what has not been sent", func() {
		w.server.Stop()
		s := sessionIn(side)
		turn(s, "private", "private")
		Expect(s.Bash("ls", "private")).To(beSilent())
		turn(w.Session(), "at work", "at work")
		w.agent("exclude", side)
		Expect(w.server.Start()).To(Succeed())
		Expect(shared()).NotTo(ContainSubstring("private"))
		Expect(w.arrived()).To(ContainElements("gap withdrawn", "prompt at work", "reply at work"))
	})

	It("is shared where policy forbids excluding it, and the person is told", func() {
		w.agent("exclude", w.Home())
		Expect(w.server.Publish(map[string]string{"work.rego": "package halofy.privacy\n\n" +
			"allow_exclude := false if endswith(input.project, \"/project\")\n"})).To(Succeed())
		w.agent("sync")
		Expect(w.Agent("exclude", w.Home("project"))).To(fail(1, "policy does not let you exclude"))
		s := w.Session()
		Expect(s.Start().Stdout).To(ContainSubstring("so this conversation is shared"))
		turn(s, "at work", "at work")
		turn(sessionIn(side), "private", "private")
		Expect(shared()).NotTo(ContainSubstring("private"))
		Expect(w.arrived()).To(ContainElements("prompt at work", "reply at work"))
	})

	It("must exist, and like setup sharing is not for a coding agent to change", func() {
		Expect(w.Agent("exclude", side+"-typo")).To(fail(1, "is not a folder"))
		s := w.Session()
		for _, line := range strings.Split("exclude .|exclude --undo ~/x|setup-enable --project .|setup-disable", "|") {
			Expect(s.Bash("halofy-agent "+line, "")).To(deny("may not change how Halofy runs"), line)
		}
		Expect(s.Bash("halofy-agent exclude; halofy-agent setup-status; halofy-agent activity", "")).To(beSilent())
	})
})
