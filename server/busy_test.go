package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/api"
)

// stall announces a budget check of some size, and sends none of it. It returns the status
// of the first answer, which is 100 once the server waits for the body.
func (w *world) stall(k key, size int) int {
	conn := must(net.Dial("tcp", strings.TrimPrefix(w.url, "http://")))
	DeferCleanup(conn.Close)
	var head bytes.Buffer
	fmt.Fprintf(&head, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\nExpect: 100-continue\r\n",
		protocol.CheckPath, size)
	Expect(w.sign(k, http.MethodPost, protocol.CheckPath, nil).header.Write(&head)).To(Succeed())
	must(conn.Write(append(head.Bytes(), "\r\n"...)))
	response := must(http.ReadResponse(bufio.NewReader(conn), nil)) //nolint:bodyclose // it goes with the connection
	defer response.Body.Close()
	return response.StatusCode
}

var _ = onEachDatabase("A route with slow callers", func(w *world) {
	long := append(bytes.Repeat([]byte(" "), 1<<20), "{}"...)

	It("keeps no room for a short body that has not arrived", func() {
		a := w.signIn(ada)
		for range 130 {
			Expect(w.stall(a.key, 100)).To(Equal(http.StatusContinue))
		}
		Expect(w.post(a.key, protocol.CheckPath, protocol.Check{})).To(beOK())
	})

	It("turns away only long bodies when those fill it, and gives a stranger none of their room", func() {
		for range api.RoomBytes / protocol.MaxBatchBytes {
			slow := w.signIn(ada)
			for range protocol.MaxBatchBytes / api.MaxCheck {
				Expect(w.stall(slow.key, api.MaxCheck)).To(Equal(http.StatusContinue))
			}
		}
		a := w.signIn(ada)
		Expect(w.post(a.key, protocol.CheckPath, protocol.Check{})).To(beOK())
		Expect(w.stall(a.key, len(long))).To(Equal(http.StatusServiceUnavailable))
		Expect(w.stall(newKey(), len(long))).To(Equal(http.StatusUnauthorized))
	})

	DescribeTable("takes a body whose length is not announced", func(body []byte) {
		q := w.sign(w.signIn(ada).key, http.MethodPost, protocol.CheckPath, body)
		out := must(http.NewRequest(q.method, w.url+q.path, io.MultiReader(bytes.NewReader(body))))
		out.Header = q.header
		response := must(http.DefaultClient.Do(out))
		defer response.Body.Close()
		Expect(response.StatusCode).To(Equal(http.StatusOK))
	},
		Entry("if it is short", []byte("{}")),
		Entry("if it is long", long),
	)
})
