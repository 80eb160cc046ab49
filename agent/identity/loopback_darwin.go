package identity

import (
	"encoding/binary"
	"fmt"
	"net"

	"golang.org/x/sys/unix"
)

// The kernel lists each connection as records that begin with their size and kind:
// an xinpcb_n, then an xsocket_n, then others. These are their kinds and offsets.
const (
	kindSocket, kindAddresses = 0x01, 0x10

	atRemotePort, atLocalPort, atRemote, atLocal = 16, 18, 60, 76
	atUID                                        = 64
	listHeader, shortestRecord                   = 24, 80
)

func socketOwner(client, server *net.TCPAddr) (string, error) {
	list, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	if err != nil {
		return "", fmt.Errorf("asking the kernel whose connection this is: %w", err)
	}
	is := func(record []byte, address, port int, end *net.TCPAddr) bool {
		return int(binary.BigEndian.Uint16(record[port:])) == end.Port && end.IP.Equal(record[address:address+net.IPv4len])
	}
	found := false
	for at := listHeader; at+shortestRecord <= len(list); {
		record := list[at:]
		switch binary.NativeEndian.Uint32(record[4:]) {
		case kindAddresses:
			found = is(record, atLocal, atLocalPort, client) && is(record, atRemote, atRemotePort, server)
		case kindSocket:
			if found {
				return peer(binary.NativeEndian.Uint32(record[atUID:])).ID, nil
			}
		}
		at += max(8, (int(binary.NativeEndian.Uint32(record))+7)&^7)
	}
	return "", errGone
}
