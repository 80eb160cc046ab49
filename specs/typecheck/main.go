// Typecheck checks the module and all its dependencies for other platforms:
//
//	go run ./specs/typecheck linux/arm64 windows/arm64
//
// It finds what the compiler's front end would, such as a name that only one
// platform's file declares. It generates no code, which is where a build spends
// most of its time, and so it does not find what only the linker would.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("Usage: typecheck OS/ARCH...")
	}
	for _, platform := range os.Args[1:] {
		if err := check(platform); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
	}
}

func check(platform string) error {
	goos, goarch, _ := strings.Cut(platform, "/")
	loaded, err := packages.Load(&packages.Config{
		// Asking for the syntax of dependencies keeps Go from compiling them.
		Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo,
		Env:  append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
	}, "./...")
	if err != nil {
		return err
	}
	if count := packages.PrintErrors(loaded); count > 0 {
		return fmt.Errorf("errors above: %d", count)
	}
	return nil
}
