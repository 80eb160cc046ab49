package server_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("A database that is put back", func(w *world) {
	var held, leaver, stolen, spared *account
	var demoted, robot holder
	var file, enrollment string
	vacant := func() string {
		if w.config.Database == "" {
			return ""
		}
		return postgres()()
	}
	BeforeEach(func() {
		demoted, robot = w.hire(bo, "acme/eng", "owner", "auditor --team acme/eng"), w.root().with("--role owner")
		w.do("people add " + cy + " --team acme/eng")
		held, leaver, stolen, spared = w.signIn(ada), w.signIn(cy), w.signIn(bo), w.signIn(bo)
		enrollment = w.do("devices token")
		w.upload(held, w.prompt("evidence"))
		w.do("groups map leads --role admin")
		w.do("sinks webhook old http://127.0.0.1:1")
		file = filepath.Join(GinkgoT().TempDir(), "backup")
		transferred(halofyServer(w.config, "backup", file, "--apply", "--json"))

		for _, line := range []string{
			"holds place case-17 " + ada, "retention set 30 --apply", "people offboard " + cy, "roles set " + bo + " member",
			"keys revoke " + report[[]admin.Key](w, "keys", "list", "--person", ada)[0].ID,
			"devices revoke " + report[[]admin.Key](w, "keys", "list", "--person", bo)[0].Device,
			"tokens revoke " + report[[]admin.APIToken](w, "tokens", "list")[0].ID,
			"devices revoke-token " + report[[]admin.Token](w, "devices", "tokens")[0].ID,
			"groups unmap leads --role admin", "sinks remove old",
		} {
			w.do(line)
		}
		end := report[admin.AuditReport](w, "audit", "verify").Checkpoint
		w.stop()
		Eventually(os.ReadFile).WithArguments(filepath.Join(w.config.Dir, "audit.checkpoint")).
			Should(ContainSubstring(end))
	})
	expectRestricted := func() {
		GinkgoHelper()
		Expect(w.do("holds list")).To(MatchRegexp("case-17 +" + ada))
		Expect(report[admin.Retention](w, "retention", "show").Days).To(Equal(30))
		for _, a := range []*account{held, leaver, stolen} {
			Expect(w.post(a.key, protocol.EventsPath, batch(w.prompt("late")))).To(beShutOut())
		}
		Expect(w.upload(spared, w.prompt("next"))).To(ConsistOf(protocol.Accepted))
		Expect(w.try("claims", "new", cy)).To(exit(1, "was offboarded"))
		Expect(w.enroll(newKey(), enrollment)).To(beRefused(protocol.InvalidGrant))
		Expect(holder{w.replica, robot.token}.get("/me")).To(beShutOut())
		Expect(holder{w.replica, demoted.token}.me().Rights.String()).To(Equal("auditor of acme/eng"))
		Expect(w.do("groups list") + w.do("sinks list")).To(BeEmpty())
	}
	restore := func(to store.Config) store.Transfer {
		return transferred(halofyServer(to, "restore", file, "--apply", "--json"))
	}

	It("keeps later holds, revocations and losses of a role, and imposes them only once", func() {
		to := w.elsewhere(vacant(), "master.key", "restrictions")
		w.moveTo(store.Config{Dir: to.Dir, Database: vacant(), Now: w.now}) // as a service does that is started too soon
		to = w.elsewhere(to.Database, "master.key", "restrictions")
		Expect(restore(to).Restricted).To(BeTrue())
		w.moveTo(to)
		expectRestricted()
		w.do("people reinstate " + cy)
		w.moveTo(to)
		w.do("claims new " + cy)
		Expect(report[admin.AuditReport](w, "audit", "verify").Intact).To(BeTrue())
	})

	It("gets them as the server starts, if that was done by other means", func() {
		to := w.elsewhere(vacant(), "master.key")
		Expect(restore(to).Restricted).To(BeFalse())
		saved, path := must(os.ReadFile(filepath.Join(w.config.Dir, "restrictions"))), filepath.Join(to.Dir, "restrictions")
		Expect(os.WriteFile(path, saved[1:], 0o600)).To(Succeed())
		Expect(halofyServer(to, "serve", "--listen", "127.0.0.1:0")).To(exit(1, "restrictions is damaged"))
		Expect(os.WriteFile(path, saved, 0o600)).To(Succeed())
		w.moveTo(to)
		expectRestricted()
	})
})
