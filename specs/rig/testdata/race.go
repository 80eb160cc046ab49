package main

import (
	"os"
	"path/filepath"
	"syscall"
)

// raceReports is set by the linker.
var raceReports string

// The detector takes its settings from the environment alone, and the programs start each other
// with a bare one. So each starts itself again. Its stderr and exit code stay as they would be.
func init() {
	if os.Getenv("GORACE") != "" {
		return
	}
	self, err := os.Executable()
	if err == nil {
		settings := "GORACE=atexit_sleep_ms=0 exitcode=0 log_path=" + filepath.Join(raceReports, filepath.Base(self))
		err = syscall.Exec(self, os.Args, append(os.Environ(), settings))
	}
	panic(err)
}
