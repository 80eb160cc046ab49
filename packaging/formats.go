package main

import (
	"context"
	"path/filepath"

	"halofy-agent/packaging/gpg"
	"halofy-agent/packaging/linux"
	"halofy-agent/packaging/macos"
	"halofy-agent/packaging/mdm"
	"halofy-agent/packaging/msi"
	"halofy-agent/packaging/sbom"
	"halofy-agent/packaging/tool"
)

// format is one thing that -formats can name.
type format struct {
	build   func(*release, context.Context) error
	needs   tool.Needs
	signing tool.Needs // besides those, when there is a GnuPG key
}

func formats() map[string]format {
	deb := func(p linux.Package) format {
		return format{
			build: linuxFormat(p, linux.Deb, gpg.Key.SignDeb),
			needs: tool.Needs{"dpkg-deb": "dpkg"}, signing: tool.Needs{"ar": "binutils"},
		}
	}
	return map[string]format{
		"deb":    deb(linux.Agent()),
		"server": deb(linux.Server()),
		"rpm": {
			build: linuxFormat(linux.Agent(), linux.RPM, gpg.Key.SignRPM),
			needs: tool.Needs{"rpmbuild": "rpm"}, signing: tool.Needs{"rpmsign": "rpm"},
		},
		"pkg": {build: (*release).pkg},
		"msi": {build: (*release).msi, needs: tool.Needs{"wixl": "wixl", "msibuild": "msitools"}},
		"mdm": {build: func(r *release, _ context.Context) error { return mdm.WriteSamples(r.staged("mdm")) }},
	}
}

func linuxFormat(
	p linux.Package,
	pack func(context.Context, linux.Package, linux.Options) (string, error),
	sign func(gpg.Key, context.Context, string) error,
) func(*release, context.Context) error {
	return func(r *release, ctx context.Context) error {
		share, err := r.share(p)
		if err != nil {
			return err
		}
		for _, arch := range r.arches {
			programs, err := r.compile(ctx, p, "linux", arch)
			if err != nil {
				return err
			}
			notices, err := sbom.Notices(ctx, filesIn(programs)...)
			if err != nil {
				return err
			}
			file, err := pack(ctx, p, linux.Options{
				Version: r.version, Arch: arch, Maintainer: r.maintainer, Epoch: r.epoch,
				Programs: programs, Share: share, Notices: notices, Out: r.staged(),
			})
			if err == nil && r.key != "" {
				err = sign(r.key, ctx, file)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *release) pkg(ctx context.Context) error {
	share, err := r.share(linux.Agent())
	if err != nil {
		return err
	}
	programs := map[string]string{}
	for _, arch := range []string{"amd64", "arm64"} {
		if programs[arch], err = r.compile(ctx, linux.Agent(), "darwin", arch); err != nil {
			return err
		}
	}
	_, err = macos.Build(ctx, macos.Options{
		Version: r.version, Programs: programs, Share: share, Out: r.staged(), Epoch: r.epoch,
	})
	return err
}

func (r *release) msi(ctx context.Context) error {
	programs, err := r.compile(ctx, linux.Agent(), "windows", "amd64")
	if err != nil {
		return err
	}
	_, err = msi.Build(ctx, msi.Options{Version: r.version, Programs: programs, Out: r.staged(), Epoch: r.epoch})
	return err
}

func filesIn(dir string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	return files
}
