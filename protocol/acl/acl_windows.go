package acl

import (
	"errors"
	"fmt"
	"io/fs"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ErrUntrusted means that an ordinary account may have put a file or folder there.
var ErrUntrusted = errors.New("is a link, or belongs to an ordinary account")

// Trust returns ErrUntrusted unless path is no link and has a trusted owner.
func Trust(path string) error {
	link, owner, err := examine(path)
	// An owner can shut even the system out.
	if errors.Is(err, fs.ErrPermission) || err == nil && (link || !trusted(owner)) {
		return fmt.Errorf("%s %w; as an administrator, delete it and create it again", path, ErrUntrusted)
	} else if err != nil {
		return &fs.PathError{Op: "examine", Path: path, Err: err}
	}
	return nil
}

// examine uses one handle, so that both answers are about the same file.
func examine(path string) (link bool, owner *windows.SID, err error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false, nil, err
	}
	file, err := windows.CreateFile(name, windows.READ_CONTROL|windows.FILE_READ_ATTRIBUTES,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return false, nil, err
	}
	defer windows.CloseHandle(file) //nolint:errcheck // nothing was written
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(file, &info); err != nil {
		return false, nil, err
	}
	descriptor, err := windows.GetSecurityInfo(file, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false, nil, err
	}
	owner, _, err = descriptor.Owner()
	return info.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0, owner, err
}

func trusted(sid *windows.SID) bool {
	if sid == nil {
		return false
	}
	return sid.IsWellKnown(windows.WinLocalSystemSid) || sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) ||
		sid.String() == Me()
}

// Me returns the SID of this process's account.
func Me() string {
	me, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return ""
	}
	return me.User.Sid.String()
}

// Full returns the grant of full control, down through folders and keys, to a SID.
func Full(sid string) string { return "(A;OICI;GA;;;" + sid + ")" }

// Set gives the system and the administrators full control, and others only grants,
// which are in the security descriptor language. Nothing is inherited from above any more.
func Set(name string, kind windows.SE_OBJECT_TYPE, grants string) error {
	descriptor, err := windows.SecurityDescriptorFromString("D:P" + Full("SY") + Full("BA") + grants)
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const parts = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	if err := windows.SetNamedSecurityInfo(name, kind, parts, nil, nil, list, nil); err != nil {
		return &fs.PathError{Op: "set the permissions of", Path: name, Err: err}
	}
	return nil
}

// Restrict shuts out all but the trusted, and writes nothing if that is so already.
func Restrict(name string, kind windows.SE_OBJECT_TYPE) error {
	descriptor, err := windows.GetNamedSecurityInfo(name, kind, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	if descriptor != nil && restricted(descriptor) {
		return nil
	}
	return Set(name, kind, Full(Me()))
}

func restricted(descriptor *windows.SECURITY_DESCRIPTOR) bool {
	list, _, err := descriptor.DACL()
	if err != nil || list == nil { // no list admits everyone
		return false
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil || entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE ||
			!trusted((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
			return false
		}
	}
	return true
}
