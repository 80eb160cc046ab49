//go:build unix

package identity

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Self is this process's account.
func Self() Peer { return peer(uint32(os.Geteuid())) }

func peer(uid uint32) Peer { return Peer{ID: strconv.FormatUint(uint64(uid), 10), Admin: uid == 0} }

// PeerOf asks the kernel who made a connection, and returns what they are sending.
func PeerOf(conn net.Conn) (Peer, io.Reader, error) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return Peer{}, nil, err
	}
	var uid uint32
	var denied error
	err = raw.Control(func(fd uintptr) { uid, denied = peerUID(int(fd)) })
	return peer(uid), conn, errors.Join(err, denied)
}

// Lookup finds an account by its id.
func Lookup(ctx context.Context, id string) (User, error) {
	found, err := user.LookupId(id)
	if err == nil {
		return User{ID: id, Name: found.Username, Home: found.HomeDir}, nil
	}
	// Without cgo, Go reads only /etc/passwd. LDAP and AD accounts are behind NSS.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	line, _ := exec.CommandContext(ctx, "/usr/bin/getent", "passwd", id).Output()
	if fields := strings.Split(string(line), ":"); len(fields) == 7 {
		return User{ID: id, Name: fields[0], Home: fields[5]}, nil
	}
	return User{ID: id}, err
}

// Edition changes whenever a local account is added or deleted.
func Edition() int64 {
	info, err := os.Stat("/etc/passwd")
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
