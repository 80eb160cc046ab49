package dialect_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

var _ = Describe("A tool's arguments", func() {
	DescribeTable("say where a command starts", func(name string) {
		shell := dialect.Shape{Kind: event.Shell, Script: "command"}
		Expect(shell.Describe("sh", []byte(`{"command":"ls","`+name+`":"vault"}`)).Dir).To(Equal("vault"))
	}, Entry(nil, "cwd"), Entry(nil, "workdir"), Entry(nil, "dir_path"), Entry(nil, "working_directory"))

	It("name a file with or without the @ before it", func() {
		call := dialect.Shape{Kind: event.Read}.Describe("read", []byte(`{"path":"@vault/a"}`))
		Expect(dialect.Unmentioned(call).Paths).To(ConsistOf("@vault/a", "vault/a"))
	})
})
