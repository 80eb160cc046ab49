package identity

import (
	"fmt"
	"net"

	sockets "github.com/shirou/gopsutil/v3/net"
	"golang.org/x/sys/windows"
)

// socketOwner goes by the process, which is all that Windows tells of a socket.
func socketOwner(client, server *net.TCPAddr) (string, error) {
	table, err := sockets.Connections("tcp4")
	if err != nil {
		return "", fmt.Errorf("asking Windows whose connection this is: %w", err)
	}
	is := func(listed sockets.Addr, end *net.TCPAddr) bool {
		return int(listed.Port) == end.Port && listed.IP == end.IP.String()
	}
	for _, socket := range table {
		if is(socket.Laddr, client) && is(socket.Raddr, server) && socket.Status == "ESTABLISHED" {
			return processOwner(uint32(socket.Pid))
		}
	}
	return "", errGone
}

func processOwner(pid uint32) (string, error) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return "", err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // it was only read
	var token windows.Token
	if err := windows.OpenProcessToken(process, windows.TOKEN_QUERY, &token); err != nil {
		return "", err
	}
	defer token.Close()
	owner, err := peer(token)
	return owner.ID, err
}
