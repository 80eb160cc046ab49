package exclude_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/exclude"
	"halofy-agent/agent/ipc"
	"halofy-agent/protocol/event"
)

func TestExclude(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "exclude")
}

var _ = Describe("A screen", func() {
	touches := func(folder, home, project, script, output string) bool {
		screen := exclude.Screen{Home: home, Project: project}
		result := event.Event{Content: &event.Content{Output: json.RawMessage(output)}}
		_, touched := screen.Touched(exclude.List{{Path: folder}},
			screen.Paths(&event.Call{Kind: event.Shell, Script: script}), result)
		return touched
	}

	DescribeTable("knows the work that touches /home/a/café",
		func(project, script, output string, touched bool) {
			Expect(touches("/home/a/café", "/home/a", project, script, output)).To(Equal(touched))
		},
		Entry("in it", "/home/a/café/src/", "make", `""`, true),
		Entry("by a relative path", "/home/a/work", "cat x/../../café/a", `""`, true),
		Entry("after cd", "/home/a/work", "cd ~ && cd café && make", `""`, true),
		Entry("by a pattern", "/home/a/work", "cat ~/*/notes", `""`, true),
		Entry("by a pattern of any depth", "/home/a/work", "cat /home/**", `""`, true),
		Entry("in a search from above", "/home/a/work", "grep -r x /home", `"a/café/b:x"`, true),
		Entry("in a listing of its parent", "/home/a", "ls", `"work\ncafé\n"`, true),
		Entry("in escaped and nested output", "/w", "make", `{"a":[{"b":"see \/home\/a\/caf\u00e9."}]}`, true),
		Entry("as the name of a member", "/w", "make", `{"~/café/a":1}`, true),
		Entry("not in a folder with a longer name", "/home/a/café-work", "cat /home/a/cafés/a", `"/home/a/café.txt"`, false),
		Entry("not by its bare name elsewhere", "/home/a/work", "cat café/a", `"café/a"`, false),
		Entry("not by a pattern elsewhere", "/home/a/work", "cat */* /tmp/*/*", `""`, false),
		Entry("not by merely running above it", "/home/a", "date", `"today"`, false),
	)

	It("reads Windows paths", func() {
		Expect(touches(`C:\Users\a\side`, `C:\Users\a`, `c:\Users\a\side\src`, "make", `""`)).To(BeTrue())
		Expect(touches(`C:\Users\a\side`, `C:\Users\a`, `D:\work`, "make", `"C:\\Users\\a\\side\\x"`)).To(BeTrue())
		Expect(touches(`C:\Users\a\side`, `C:\Users\a`, `D:\work`, "make", `"side"`)).To(BeFalse())
	})

	It("follows links, also to what does not exist yet", func() {
		dir, err := filepath.EvalSymlinks(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		side, link := filepath.Join(dir, "side"), filepath.Join(dir, "link")
		Expect(os.Mkdir(side, 0o700)).To(Succeed())
		Expect(os.Symlink("side", link)).To(Succeed())
		Expect(ipc.FollowLinks([]string{side, link + "/new/file"})).
			To(Equal(map[string]string{link + "/new/file": filepath.Join(side, "new", "file")}))
		Expect(exclude.Locate(link)).To(Equal(exclude.Folder{Path: link, Real: side}))
	})

	It("leaves a gap for content, and no digest of it", func() {
		prompt := event.Event{ID: "p", Type: event.Prompt, Content: &event.Content{Text: "words"}}
		gap := event.Event{Type: event.Gap, Missing: &event.Missing{Reason: event.Binary, Digest: "abc"}}
		Expect(exclude.Strip(prompt, gap)).To(HaveExactElements(
			HaveField("Content", BeNil()), HaveField("Missing.Reason", event.Excluded), HaveField("Missing.Digest", "")))
	})
})

var _ = Describe("A list", func() {
	It("goes on covering the time before an exclusion was undone", func() {
		now, side := time.Now(), exclude.Folder{Path: "/side"}
		list, found := exclude.List{side}.Without(exclude.Folder{Path: "/side/"}, now)
		Expect(found).To(BeTrue())
		Expect(list.Now()).To(BeEmpty())
		Expect(list.At(now.Add(-time.Second))).To(HaveLen(1))
		Expect(list.At(now)).To(BeEmpty())
		Expect(list.With(side)).To(Equal(exclude.List{side}))
	})

	It("is bounded, and takes only absolute paths", func() {
		var list exclude.List
		Expect(list.With(exclude.Folder{Path: "side"})).Error().To(MatchError(ContainSubstring("absolute")))
		for i := range exclude.MaxFolders {
			list = append(list, exclude.Folder{Path: fmt.Sprint("/", i)})
		}
		_, err := list.With(exclude.Folder{Path: "/more"})
		Expect(err).To(MatchError(ContainSubstring("excluded already")))
	})
})
