package config

import (
	"golang.org/x/sys/windows"

	"halofy-agent/protocol/acl"
)

// trust refuses a file that another account made, as any can in ProgramData.
func trust(path string) error { return acl.Trust(path) }

func restrict(path string) error {
	if err := trust(path); err != nil {
		return err
	}
	return acl.Restrict(path, windows.SE_FILE_OBJECT)
}
