package state

import (
	"os"

	"golang.org/x/sys/windows"
)

// protect replaces what a folder inherits, since any account may write in
// ProgramData, and takes the folder over in case an account made it first.
func protect(folder string, open bool) error {
	if open {
		return secure(folder, "(A;OICI;FRFX;;;AU)")
	}
	return secure(folder, "")
}

// Only lets one account read a file that stays the service's.
func Only(id, _ string) Readers {
	return func(f *os.File) error { return secure(f.Name(), "(A;;FR;;;"+id+")") }
}

func secure(path, grants string) error {
	me, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString(
		"D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;" + me.User.Sid.String() + ")" + grants)
	if err != nil {
		return err
	}
	acl, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const parts = windows.OWNER_SECURITY_INFORMATION | windows.DACL_SECURITY_INFORMATION |
		windows.PROTECTED_DACL_SECURITY_INFORMATION
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, me.User.Sid, nil, acl, nil)
}
