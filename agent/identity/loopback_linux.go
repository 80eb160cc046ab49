package identity

import (
	"encoding/binary"
	"fmt"
	"net"

	"golang.org/x/sys/unix"
)

// socketID, diagRequest and diagAnswer are the kernel's inet_diag_sockid,
// inet_diag_req_v2 and inet_diag_msg, each message with its header.
type socketID struct {
	LocalPort, RemotePort [2]byte
	Local, Remote         [16]byte
	Interface             uint32
	Cookie                uint64
}

type diagRequest struct {
	unix.NlMsghdr
	Family, Protocol uint8
	_                uint16
	States           uint32
	ID               socketID
}

type diagAnswer struct {
	unix.NlMsghdr
	_, State, _, _      uint8
	ID                  socketID
	_, _, _, UID, Inode uint32
}

// socketOwner asks for the one socket. Reading /proc/net/tcp would walk them all.
func socketOwner(client, server *net.TCPAddr) (string, error) {
	request := diagRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, ID: socketID{Cookie: ^uint64(0)}}
	request.Len, request.Type, request.Flags = uint32(binary.Size(request)), unix.SOCK_DIAG_BY_FAMILY, unix.NLM_F_REQUEST
	binary.BigEndian.PutUint16(request.ID.LocalPort[:], uint16(client.Port))
	binary.BigEndian.PutUint16(request.ID.RemotePort[:], uint16(server.Port))
	copy(request.ID.Local[:], client.IP.To4())
	copy(request.ID.Remote[:], server.IP.To4())

	var answer diagAnswer
	if err := exchange(request, &answer); err != nil {
		return "", fmt.Errorf("asking the kernel whose connection this is: %w", err)
	}
	// A socket that its owner has closed reads as root's.
	if answer.Type != unix.SOCK_DIAG_BY_FAMILY || answer.State != unix.BPF_TCP_ESTABLISHED || answer.Inode == 0 {
		return "", errGone
	}
	return peer(answer.UID).ID, nil
}

func exchange(request diagRequest, answer *diagAnswer) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	message, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	if _, err := unix.Write(fd, message); err != nil {
		return err
	}
	message = make([]byte, 1024)
	if _, err := unix.Read(fd, message); err != nil {
		return err
	}
	_, err = binary.Decode(message, binary.NativeEndian, answer)
	return err
}
