package state

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
)

// Only lets one account read a file that stays the service's. That takes an
// ACL: an owner could change the file, and every account is in the group staff.
func Only(id, name string) Readers {
	return func(f *os.File) error {
		if id == strconv.Itoa(os.Geteuid()) {
			return nil
		}
		// The ACL calls are in libc alone, which a program without cgo cannot reach.
		out, err := exec.Command("/bin/chmod", "+a", "user:"+name+":allow:read,readattr", f.Name()).CombinedOutput()
		if err != nil {
			return fmt.Errorf("setting an ACL on %s: %w: %s", f.Name(), err, out)
		}
		return nil
	}
}
