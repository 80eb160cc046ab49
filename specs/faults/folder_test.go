//go:build linux && !native

package faults_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A working folder that is deleted", func() {
	It("changes nothing for hooks and commands that run in it, with the service up or down", func() {
		w := newWorld().open(nil)
		gone := []string{"/bin/sh", "-c", `/bin/mkdir "$0" && cd "$0" && /bin/rmdir "$0" && exec "$@"`, w.Home("gone")}
		s := w.Session()
		s.Dir, s.Command = w.Home("gone"), append(gone, s.Command...)
		w.workIn(s)
		w.Kill()
		w.workIn(s)

		s.Command = append(gone, programs.Path("halofy-agent"), "service")
		Expect(s.Send("start", "").Err()).To(Succeed())
		s.Command = append(gone, programs.Path("halofy-agent"))
		for _, command := range []string{"sync", "status", "doctor"} {
			Expect(s.Send(command, "").Err()).To(Succeed())
		}
		Expect(os.Stat(s.Dir)).Error().To(MatchError(os.ErrNotExist))
		w.recovers()
	})
})
