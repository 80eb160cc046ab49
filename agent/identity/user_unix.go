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
		return User{ID: id, Name: found.Username, Home: found.HomeDir}.local(), nil
	}
	if fields := passwd(ctx, id); fields != nil {
		return User{ID: id, Name: fields[0], Home: fields[5]}.inDirectory(), nil
	}
	return User{ID: id}, err
}

// passwd asks NSS, which LDAP and AD accounts are behind. Without cgo, Go reads only /etc/passwd.
func passwd(ctx context.Context, id string) []string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	line, _ := exec.CommandContext(ctx, "/usr/bin/getent", "passwd", id).Output()
	if fields := strings.Split(strings.TrimSpace(string(line)), ":"); len(fields) == 7 {
		return fields
	}
	return nil
}

// Human reports whether an account is a person's, and not the system's or a service's.
func Human(ctx context.Context, id string) bool {
	const nobody = 65534
	uid, err := strconv.ParseUint(id, 10, 31)
	if err != nil || uid < firstHuman() || uid == nobody {
		return false
	}
	fields := passwd(ctx, id)
	return fields == nil || !strings.HasSuffix(fields[6], "/nologin") && !strings.HasSuffix(fields[6], "/false")
}

// Command prepares a program to run as the account, in a bare environment. It takes root.
func (u User) Command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	group := ""
	if found, err := user.LookupId(u.ID); err == nil {
		group = found.Gid
	} else if fields := passwd(ctx, u.ID); fields != nil {
		group = fields[3]
	}
	uid, badUser := strconv.ParseUint(u.ID, 10, 32)
	gid, badGroup := strconv.ParseUint(group, 10, 32)
	if badUser != nil || badGroup != nil {
		return nil, errors.New("the account cannot be looked up")
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = "/", []string{"HOME=" + u.Home, "USER=" + u.Name, "PATH=/usr/local/bin:/usr/bin:/bin"}
	// A session of its own keeps it from the administrator's terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Setsid: true, Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)},
	}
	cmd.WaitDelay = time.Second
	return cmd, nil
}

// Edition changes whenever a local account is added or deleted.
func Edition() int64 {
	info, err := os.Stat("/etc/passwd")
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
