// Package sandbox makes a Linux machine into a throwaway, offline device for the
// length of one test suite. Specs may then add accounts, install packages, write
// managed settings and run real hosts, and none of it outlasts the suite.
//
//	func TestMain(m *testing.M) {
//		sandbox.Enter()
//		os.Exit(m.Run())
//	}
//
// Enter starts the test program again, in namespaces of its own:
//
//   - The only network is loopback.
//   - No other process is in sight, and all of the suite's end with it.
//   - /etc, /home, /opt, /root, /srv, /tmp, /usr and /var look as usual, but
//     changes go to memory. /run starts empty. All else is read-only.
//   - The machine's own Halofy and managed host settings are hidden.
//   - The environment holds nothing of the caller's but where Go's caches and
//     the test tools are.
//
// A spec that needs real systemd and real logins boots a Guest in there.
//
// Every function that changes the device first asks the kernel whether /etc is
// such a layer, and refuses if not. This guards against accidents; it does not
// confine a hostile root. It needs root and Linux 5.12.
package sandbox
