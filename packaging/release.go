package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"halofy-agent/packaging/compile"
	"halofy-agent/packaging/gpg"
	"halofy-agent/packaging/linux"
	"halofy-agent/packaging/msi"
	"halofy-agent/packaging/sbom"
	"halofy-agent/packaging/share"
	"halofy-agent/packaging/tool"
	"halofy-agent/protocol/durable"
)

const checksums = "SHA256SUMS"

// release is one run of the builder.
type release struct {
	version, maintainer, out string
	formats, arches          []string
	epoch                    time.Time
	key                      gpg.Key

	work     string   // a temporary folder
	compiled []string // the folders of programs in it
}

// build makes everything in a temporary folder first, so that a failure leaves no half of a release.
func (r *release) build(ctx context.Context) (err error) {
	if err := r.check(ctx); err != nil {
		return err
	}
	if r.work, err = os.MkdirTemp("", "halofy-packages-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.work)
	if err := os.Mkdir(r.staged(), 0o755); err != nil {
		return err
	}
	for _, name := range r.formats {
		log.Println("Building", name)
		if err := formats()[name].build(r, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := r.describe(ctx); err != nil {
		return err
	}
	if err := r.seal(ctx); err != nil {
		return err
	}
	return r.publish()
}

// check finds what is missing before minutes go into compiling.
func (r *release) check(ctx context.Context) error {
	needs := tool.Needs{}
	for _, name := range r.formats {
		maps.Copy(needs, formats()[name].needs)
		if r.key != "" {
			maps.Copy(needs, formats()[name].signing)
			needs["gpg"] = "gnupg"
		}
	}
	if slices.Contains(r.formats, "msi") && os.Getenv(msi.CertVar) != "" {
		needs["osslsigncode"] = "osslsigncode"
	}
	if err := needs.Check(); err != nil || r.key == "" {
		return err
	}
	return r.key.Check(ctx)
}

// staged returns a path in what will be published.
func (r *release) staged(below ...string) string {
	return filepath.Join(r.work, "out", filepath.Join(below...))
}

// compile returns the folder of a package's programs for one system.
func (r *release) compile(ctx context.Context, p linux.Package, goos, arch string) (string, error) {
	dir := filepath.Join(r.work, "programs", p.Name, goos, arch)
	if slices.Contains(r.compiled, dir) {
		return dir, nil
	}
	r.compiled = append(r.compiled, dir)
	return dir, compile.Programs(ctx, goos, arch, r.version, dir, p.Programs...)
}

// share returns the folder of a package's man pages and completions, which is published too.
func (r *release) share(p linux.Package) (string, error) {
	dir := r.staged("share", p.Name)
	return dir, share.Write(dir, r.version, r.epoch, p.Programs...)
}

// describe lists what is in the programs.
func (r *release) describe(ctx context.Context) error {
	var programs []string
	for _, dir := range r.compiled {
		programs = append(programs, filesIn(dir)...)
	}
	if programs == nil {
		return nil
	}
	bill, err := sbom.CycloneDX(r.version, r.epoch, programs...)
	if err != nil {
		return err
	}
	notices, err := sbom.Notices(ctx, programs...)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(r.staged("halofy-"+r.version+".cdx.json"), bill, 0o644),
		os.WriteFile(r.staged("THIRD-PARTY-NOTICES"), notices, 0o644),
	)
}

// seal writes the checksums, and signs them if there is a key.
func (r *release) seal(ctx context.Context) error {
	var sums bytes.Buffer
	if err := r.eachStaged(func(name string, data []byte) error {
		_, err := fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		return err
	}); err != nil {
		return err
	}
	if err := os.WriteFile(r.staged(checksums), sums.Bytes(), 0o644); err != nil || r.key == "" {
		return err
	}
	return errors.Join(r.key.SignDetached(ctx, r.staged(checksums)), r.key.Export(ctx, r.staged("signing-key.asc")))
}

// publish keeps the packages of other versions, which backing out needs.
func (r *release) publish() error {
	// An earlier signature would not match the new checksums.
	if err := os.RemoveAll(filepath.Join(r.out, checksums+".asc")); err != nil {
		return err
	}
	return r.eachStaged(func(name string, data []byte) error {
		file := filepath.Join(r.out, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if filepath.Dir(name) == "." {
			fmt.Println(file)
		}
		return durable.WriteFile(file, data, 0o644)
	})
}

func (r *release) eachStaged(visit func(name string, data []byte) error) error {
	return fs.WalkDir(os.DirFS(r.staged()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(r.staged(name))
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}
