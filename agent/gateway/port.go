package gateway

import (
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"
)

const (
	// firstPort is where a machine-wide gateway listens, or else just above.
	firstPort = 787
	// Others choose among the ports that no OS hands out to outgoing connections.
	firstOpenPort, openPorts = 20_000, 12_000
	tries                    = 8
)

// listen takes the port that policy names. Otherwise it takes the one that hosts are
// already pinned to if it can, unless a reserved one is to be had instead. If it has
// to move, the pins follow.
func listen(named, last int, managed bool) (listener net.Listener, err error) {
	on := func(port int) (net.Listener, error) { return net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port)) }
	if named != 0 {
		return on(named)
	}
	var ports []int
	if reserved(last) || last != 0 && (!managed || !reserved(firstPort)) {
		ports = append(ports, last)
	}
	for i := 0; managed && i < tries; i++ {
		ports = append(ports, firstPort+i)
	}
	if last != 0 {
		ports = append(ports, last)
	}
	for range tries {
		ports = append(ports, firstOpenPort+rand.IntN(openPorts))
	}
	for _, port := range ports {
		if listener, err = on(port); err == nil {
			break
		}
	}
	return listener, err
}

// reserved reports whether only root can listen on a port. macOS lets anyone have a
// low port on all addresses at once, and Windows reserves none.
func reserved(port int) bool {
	if runtime.GOOS != "linux" || port == 0 {
		return false
	}
	setting, _ := os.ReadFile("/proc/sys/net/ipv4/ip_unprivileged_port_start")
	first, _ := strconv.Atoi(strings.TrimSpace(string(setting))) // containers often make it 0
	return port < first
}
