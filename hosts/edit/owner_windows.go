package edit

import (
	"io/fs"
	"os"
)

// On Windows a new file takes its access rights from its folder, and a write that they forbid fails by itself.

const runnable = false

func keepAttributes(*os.File, string) {}

func foreign(fs.FileInfo, bool, bool) bool { return false }

func hardLinked(fs.FileInfo) bool { return false }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

func public(fs.FileInfo) bool { return true }
