package setup

import (
	"os"
	"syscall"
)

const readFlags = os.O_RDONLY

func soleName(file *os.File) bool {
	var info syscall.ByHandleFileInformation
	return syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) == nil && info.NumberOfLinks == 1
}
