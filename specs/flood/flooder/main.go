//go:build linux

// Command flooder is an account that asks too much of the machine-wide service and its
// gateway. Package flood runs it in the sandbox. It prints a line once every kind of
// flood has reached the service, and goes on until it is killed.
package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"halofy-agent/agent/ipc"
	"halofy-agent/specs/sandbox"
)

// flood is one way of asking too much.
type flood struct {
	gateway     bool
	connections int
	// use does all that is done with the nth connection, and calls reached once the service has felt it.
	use func(conn net.Conn, n int, reached func())
}

func main() {
	if !sandbox.Inside() || len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage, inside specs/sandbox only: flooder GATEWAY-ADDRESS KIND...")
		os.Exit(2)
	}
	runtime.GOMAXPROCS(1) // what its own processes take is for the OS to share out
	gateway, known := os.Args[1], kinds(os.Args[1])
	var all sync.WaitGroup
	for _, kind := range os.Args[2:] {
		f, network, address := known[kind](), "unix", ipc.Place{}.Socket()
		if f.gateway {
			network, address = "tcp", gateway
		}
		all.Add(1)
		reached := sync.OnceFunc(all.Done)
		for first := range f.connections {
			go f.keepOn(network, address, first, reached)
		}
	}
	all.Wait()
	fmt.Println("flooding")
	time.Sleep(time.Hour)
}

func (f flood) keepOn(network, address string, first int, reached func()) {
	for n := first; ; n += f.connections {
		if conn, err := net.Dial(network, address); err == nil {
			f.use(conn, n, reached)
			_ = conn.Close()
		}
	}
}

// asking sends a request and waits for the answer. One that is kept waiting has been let in too.
func asking(request func(n int) net.Buffers) func(net.Conn, int, func()) {
	return func(conn net.Conn, n int, reached func()) {
		defer time.AfterFunc(300*time.Millisecond, reached).Stop()
		parts := request(n)
		if _, err := parts.WriteTo(conn); err == nil {
			if _, err := conn.Read(make([]byte, 4096)); err == nil {
				reached()
			}
		}
	}
}

// stalling sends a text, and then keeps the connection for as long as it is let.
func stalling(text []byte) func(net.Conn, int, func()) {
	return func(conn net.Conn, _ int, reached func()) {
		if _, err := conn.Write(text); err == nil {
			reached()
			_, _ = io.Copy(io.Discard, conn)
		}
	}
}

// deaf sends a request, and never reads the answer.
func deaf(request []byte) func(net.Conn, int, func()) {
	return func(conn net.Conn, _ int, reached func()) {
		if _, err := conn.Write(request); err == nil {
			reached()
			time.Sleep(time.Minute)
		}
	}
}

// hasty sends a request, and leaves at once.
func hasty(request []byte) func(net.Conn, int, func()) {
	return func(conn net.Conn, _ int, reached func()) {
		if _, err := conn.Write(request); err == nil {
			reached()
		}
	}
}

// spin only keeps a core busy, which any account can do without the service.
func spin(conn net.Conn, _ int, reached func()) {
	_ = conn.Close()
	for reached(); ; {
		_ = time.Now()
	}
}

// spinAll is spin, on a core of its own.
func spinAll(conn net.Conn, n int, reached func()) {
	runtime.GOMAXPROCS(runtime.NumCPU())
	spin(conn, n, reached)
}
