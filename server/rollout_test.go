package server_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

// draft returns the files of a policy that can be told from others by its name.
func draft(name string) bundle.Source { return bundle.Source{name + ".rego": []byte(rule)} }

func (r *replica) roll(name string, flags ...string) string {
	GinkgoHelper()
	return r.ctl(append([]string{"policy", "publish", folderOf(draft(name))}, flags...)...)
}

func (r *replica) download(a *account) answer {
	return r.send(r.w.sign(a.device, http.MethodGet, protocol.PolicyPath, nil))
}

func (r *replica) orders(a *account, h protocol.Heartbeat) protocol.Orders {
	GinkgoHelper()
	return as[protocol.Orders](r.post(a.device, protocol.HeartbeatPath, h))
}

// received returns what a device ends up with, trusting only the key that it enrolled with.
func (r *replica) received(a *account) (bundle.Release, int64) {
	GinkgoHelper()
	orders := r.orders(a, a.heartbeat())
	key := protocol.Follow(a.Enrollment.PolicyKey, orders.PolicyKeys)
	release, revision, err := bundle.Open([]byte(r.download(a).Body), must(key.Public()))
	Expect(err).NotTo(HaveOccurred())
	Expect(revision).To(Equal(orders.Policy))
	return release, revision
}

func (w *world) audited(prefix string) (lines []string) {
	for _, e := range report[[]admin.Entry](w, "audit", "list") {
		if strings.HasPrefix(e.Action, prefix) {
			lines = append(lines, e.Actor+" "+e.Action+" "+e.Detail)
		}
	}
	return lines
}

var _ = onEachDatabase("Policy", func(w *world) {
	var a *account
	BeforeEach(func() {
		a = w.signIn(ada)
		w.ctl("people", "add", bo, "--team", "acme/ops")
	})
	release := func() bundle.Release {
		GinkgoHelper()
		r, _ := w.received(a)
		return r
	}
	layer := func(name string) bundle.Layer { return bundle.Layer{Source: draft(name)} }
	try := func(line string) outcome {
		return w.try(strings.Fields(strings.ReplaceAll(line, "DIR", folderOf(draft("a"))))...)
	}

	It("is absent until published, then signed with the key that enrollment gave", func() {
		Expect(w.download(a).Status).To(Equal(http.StatusNotFound))
		Expect(w.roll("a")).To(Equal("Revision 1: published 1 file for everyone."))
		Expect(release()).To(Equal(bundle.Release{Base: layer("a")}))
		Expect(w.audited("policy.")).To(ConsistOf("admin policy.publish published 1 file for everyone"))
	})

	It("loses no change when several are made at once, on two servers", func() {
		servers, names := []*replica{w.replica, w.start()}, rollout.Switches()
		together(len(names)+2, func(i int) string {
			if i < len(names) {
				return servers[i%2].ctl("switches", "off", names[i])
			}
			return servers[i%2].roll("a", "--team", []string{"acme/eng", "acme/ops"}[i%2])
		})
		got, revision := servers[1].received(a)
		Expect(revision).To(BeEquivalentTo(len(names) + 2))
		Expect(got).To(And(HaveField("Switches", HaveLen(len(names))), HaveField("Teams", HaveLen(2))))
	})

	It("is not published if it does not compile or fails its tests, wherever it would go", func() {
		broken := folderOf(bundle.Source{"a.rego": []byte("package halofy.tool\n\ndeny contains \"x\" if nonsense(1)\n")})
		failing := draft("a")
		failing["a_test.rego"] = []byte("package halofy.tool_test\n\ntest_wrong if count(data.halofy.tool.deny) == 9\n")
		for _, flag := range []string{"--audit", "--stage=acme", "--team=acme"} {
			Expect(w.try("policy", "publish", broken, flag)).To(exit(1, "a.rego:3"))
			Expect(w.try("policy", "publish", folderOf(failing), flag)).To(exit(1, "test_wrong"))
		}
		Expect(w.rows("policies")).To(BeZero())
	})

	It("is staged, widened, narrowed and promoted", func() {
		w.roll("a")
		Expect(w.roll("b", "--stage", "Acme/Ops/", "--stage", "acme/eng")).To(
			Equal("Revision 2: staged 1 file for acme/eng, acme/ops."))
		w.ctl("policy", "stage", "--percent", "25")
		w.ctl("policy", "stage", "--team", "acme/ops")
		Expect(release()).To(Equal(bundle.Release{
			Base: layer("a"), Stage: &bundle.Stage{Layer: layer("b"), Teams: []string{"acme/ops"}, Percent: 25},
		}))
		Expect(w.ctl("policy", "stage", "--no-teams")).To(Equal("Revision 5: the stage is for 25% of everyone."))
		Expect(w.ctl("policy", "stage", "--percent", "25")).To(HavePrefix("Nothing changed"))
		Expect(try("policy stage --percent 0")).To(exit(1, "covers no one"))
		Expect(w.ctl("policy", "promote")).To(HavePrefix("Revision 6: "))
		Expect(release()).To(Equal(bundle.Release{Base: layer("b")}))
	})

	It("ends a stage on abort, and on a publish for everyone, which says so", func() {
		w.roll("a", "--percent", "10")
		w.ctl("policy", "abort")
		Expect(release().Stage).To(BeNil())
		w.roll("a", "--percent", "10")
		Expect(w.roll("b")).To(HaveSuffix("and ended the stage for 10% of everyone."))
		Expect(release()).To(Equal(bundle.Release{Base: layer("b")}))
	})

	It("warns when audit mode takes the place of enforced rules", func() {
		w.roll("a")
		Expect(try("policy publish DIR --audit")).To(exit(0, "no longer refuse anything"))
		Expect(release().Base.Audit).To(BeTrue())
	})

	It("keeps a team's own layer through other changes, until it is withdrawn", func() {
		w.roll("own", "--team", "ACME/eng")
		w.roll("a")
		Expect(release()).To(Equal(bundle.Release{
			Base: layer("a"), Teams: map[string]bundle.Layer{"acme/eng": layer("own")},
		}))
		w.ctl("policy", "withdraw", "--team", "acme/eng")
		Expect(release().Teams).To(BeEmpty())
	})

	It("refuses what would do nothing, or reach more people than was meant", func() {
		for line, want := range map[string]OmegaMatcher{
			"policy publish DIR --stage acme/en":         exit(1, "no team acme/en"),
			"policy publish DIR --team acme/en":          exit(1, "no team acme/en"),
			"policy publish DIR --team=":                 exit(1, "not a team"),
			"policy publish DIR --stage=":                exit(1, "not a team"),
			"policy publish DIR --percent 0":             exit(1, "covers no one"),
			"policy publish DIR --percent 101":           exit(1, "0 to 100"),
			"policy publish DIR --team acme --percent 5": exit(2, "team"),
			"policy stage":                               exit(2, "percent"),
			"policy stage --percent 5":                   exit(1, "no stage is running"),
			"policy promote":                             exit(1, "no stage is running"),
			"policy abort":                               exit(1, "no stage is running"),
			"policy withdraw --team acme":                exit(1, "no layer of its own"),
			"policy rollback":                            exit(1, "nothing before the default policy"),
			"policy rollback 7":                          exit(1, "no revision 7"),
			"policy rollback last":                       exit(2, "not a revision"),
			"policy reissue --above -1":                  exit(1, "not a revision"),
			"policy show":                                exit(1, "revision 0 has no files"),
			"policy show --revision x":                   exit(1, "must be a number"),
			"switches off adapter:kodex":                 exit(1, "adapter:codex"),
			"switches on gate:tools":                     exit(1, "gate:tool,"),
			"switches off gate:tool --team acme/en":      exit(1, "no team acme/en"),
			"switches off gate:tool --team=":             exit(2, "it is empty"),
		} {
			Expect(try(line)).To(want, line)
		}
		Expect(w.rows("policies")).To(BeZero())
	})

	It("rolls back one change further each time, past what changed no rule, and leaves switches alone", func() {
		w.roll("a")
		w.roll("b")
		w.roll("c")
		w.roll("c")
		w.ctl("switches", "off", "adapter:codex")
		w.ctl("policy", "rotate-key")
		off := []bundle.Switch{{Name: "adapter:codex"}}
		Expect(try("policy rollback")).To(And(exit(0, "Switches were not rolled back"),
			HaveField("Stdout", "Revision 7: rolled back to the rules of revision 2.\n")))
		Expect(release()).To(Equal(bundle.Release{Base: layer("b"), Switches: off}))
		w.ctl("policy", "rollback")
		Expect(release().Base).To(Equal(layer("a")))
		Expect(w.ctl("policy", "rollback")).To(Equal("Revision 9: rolled back to the default policy."))
		Expect(release().Base.Source).To(BeEmpty())
		Expect(try("policy rollback")).To(exit(1, "nothing before"))

		w.ctl("policy", "rollback", "3")
		Expect(release()).To(Equal(bundle.Release{Base: layer("c"), Switches: off}))
		w.roll("d")
		w.ctl("policy", "rollback")
		Expect(release().Base).To(Equal(layer("c")))
		w.ctl("policy", "rollback")
		Expect(release().Base).To(Equal(layer("b")))
	})

	It("switches a part off for a team or for everyone, and on again", func() {
		Expect(w.ctl("switches", "off", "Gate:Tool", "--team", "acme/eng")).To(
			Equal("Revision 1: gate:tool is off for acme/eng."))
		Expect(w.ctl("switches", "off", "gate:tool", "--team", "acme/eng")).To(HavePrefix("Nothing changed"))
		w.ctl("switches", "off", "adapter:codex")
		Expect(w.ctl("switches", "list")).To(
			Equal("SWITCH         OFF FOR\nadapter:codex  everyone\ngate:tool      acme/eng"))
		Expect(try("switches on adapter:codex --team acme")).To(exit(1, "is off for everyone"))
		w.ctl("switches", "on", "gate:tool")
		Expect(release().Switches).To(Equal([]bundle.Switch{{Name: "adapter:codex"}}))
		Expect(w.audited("switch.")).To(HaveLen(3))
	})

	It("gives back any revision's files, and overwrites nothing", func() {
		files := bundle.Source{"team/a.rego": []byte(rule + "# \x1b[2J\n"), "data.yaml": []byte("limit: 1\n")}
		w.ctl("policy", "publish", folderOf(files))
		w.roll("b")
		w.roll("staged", "--percent", "5")
		w.roll("own", "--team", "acme")
		dir := filepath.Join(GinkgoT().TempDir(), "new")
		w.ctl("policy", "pull", dir, "--revision", "1")
		Expect(bundle.ReadDir(dir)).To(Equal(files))
		Expect(w.try("policy", "pull", dir)).To(exit(1, "is not empty"))
		Expect(w.ctl("policy", "show", "--revision", "1")).To(And(ContainSubstring("[2J"), Not(ContainSubstring("\x1b"))))
		for flag, name := range map[string]string{"--json=false": "b", "--staged": "staged", "--team=Acme": "own"} {
			Expect(w.ctl("policy", "show", flag)).To(HavePrefix("==> %s.rego <==\npackage halofy.tool\n", name))
		}
		Expect(w.ctl("policy", "history")).To(MatchRegexp(`(?s)\n1 .* admin +published 2 files.*\n4 .* the layer of acme$`))
	})

	It("says what is in force for whom, and which devices lag or have rejected it", func() {
		w.roll("a")
		w.roll("b", "--stage", "acme/eng", "--percent", "5")
		w.roll("own", "--team", "acme/ops", "--audit")
		for i, findings := range [][]protocol.Finding{nil, {{Code: "policy.rejected"}}, nil, nil} {
			b := w.signIn(ada)
			w.orders(b, protocol.Heartbeat{
				Device: protocol.Device{Hostname: fmt.Sprint("host", i)}, Policy: int64(i), Findings: findings,
			})
			if i == 0 {
				w.ctl("devices", "revoke", b.Enrollment.Device)
			}
		}
		Expect(strings.Join(strings.Fields(w.ctl("policy", "status")), " ")).To(MatchRegexp(
			`^Revision 3: .* Devices 1 current, 1 rejected, 1 behind, 1 unreported LAYER FOR FILES MODE ` +
				`base everyone outside the stage 1 enforced stage acme/eng and 5% of the rest 1 enforced ` +
				`team acme/ops 1 audit DEVICE .* host1 rejected 1 .* host2 behind 2 .* laptop unreported 0 never$`))
	})
})
