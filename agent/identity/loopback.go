package identity

import (
	"errors"
	"net"
)

var errGone = errors.New("the connection has no owner any more")

// OwnerOf returns the id of the account at the other end of a loopback TCP
// connection, from the OS's own table of sockets.
func OwnerOf(conn net.Conn) (string, error) {
	client, _ := conn.RemoteAddr().(*net.TCPAddr)
	server, _ := conn.LocalAddr().(*net.TCPAddr)
	if client == nil || server == nil || client.IP.To4() == nil || server.IP.To4() == nil || !client.IP.IsLoopback() {
		return "", errors.New("the connection is not over IPv4 loopback")
	}
	return socketOwner(client, server)
}
