// Package compile builds this module's programs for any system, as they are shipped.
//
// It passes no flag that changes how a package is compiled, so it shares Go's
// build cache with "make build" and with vet for the same system. Only the link
// differs: symbols are dropped and the version is set.
package compile

import (
	"context"
	"fmt"
	"path/filepath"

	"halofy-agent/packaging/tool"
)

// Programs builds the named folders of cmd/ into dir, which is made if missing.
// The working folder must be inside the module.
func Programs(ctx context.Context, goos, goarch, version, dir string, names ...string) error {
	args := []string{
		"build", "-buildvcs=false", "-o", dir + string(filepath.Separator),
		"-ldflags", "-s -w -X halofy-agent/protocol.Version=" + version,
	}
	for _, name := range names {
		args = append(args, "halofy-agent/cmd/"+name)
	}
	if err := tool.Run(ctx, []string{"GOOS=" + goos, "GOARCH=" + goarch, "CGO_ENABLED=0"}, "go", args...); err != nil {
		return fmt.Errorf("compile for %s/%s: %w", goos, goarch, err)
	}
	return nil
}
