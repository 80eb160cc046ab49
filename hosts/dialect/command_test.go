package dialect_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"mvdan.cc/sh/v3/shell"

	"halofy-agent/hosts/dialect"
)

func TestDialect(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Dialect")
}

var _ = Describe("A hook's command", func() {
	It("writes a line for Windows that Git Bash reads as the same words", func() {
		line := dialect.WindowsCommand([]string{`C:\Program Files (x86)\halofy-hook.exe`, "--home", `C:\O'Neil & Co`})
		Expect(shell.Fields(line, func(string) string { return "" })).
			To(Equal([]string{"C:/Program Files (x86)/halofy-hook.exe", "--home", "C:/O'Neil & Co"}))
	})

	It("quotes for Windows only where it must", func() {
		Expect(dialect.WindowsCommand([]string{`C:\PROGRA~1\halofy-hook.exe`, "Stop"})).
			To(Equal(`C:/PROGRA~1/halofy-hook.exe Stop`))
		Expect(dialect.WindowsCommand([]string{`C:\Program Files\halofy-hook.exe`, "--home", `C:\O'Neil (2)\state`})).
			To(Equal(`C:/"Program Files"/halofy-hook.exe --home C:/"O'Neil (2)"/state`))
		Expect(dialect.WindowsCommand([]string{`C:\O'Neil $x\halofy-hook.exe`, "Stop"})).
			To(Equal(`& 'C:\O''Neil $x\halofy-hook.exe' 'Stop'`))
	})
})
