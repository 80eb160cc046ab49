package linux

import (
	"context"
	"os"
	"path/filepath"

	"halofy-agent/packaging/tool"
)

// RPM builds a package for Fedora, Red Hat and SUSE, and returns its file.
func RPM(ctx context.Context, p Package, o Options) (string, error) {
	files, err := gather(p, o, "usr/share/zsh/site-functions")
	if err != nil {
		return "", err
	}
	// SELinux lets a confined userdel run nothing in /etc, and userdel fails if a hook does.
	const hook, runnable = "etc/shadow-maint/userdel-post.d/halofy-agent", "usr/libexec/halofy-agent-userdel"
	if script, has := files[hook]; has {
		files[runnable], files[hook] = script, file{Link: "/" + runnable}
	}
	v := view{Package: p, Options: o, Files: files}
	text, err := v.render("spec")
	if err != nil {
		return "", err
	}
	arch := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[o.Arch]
	name := p.Name + "-" + o.Version + "-1." + arch + ".rpm"
	out, err := filepath.Abs(o.Out)
	if err != nil {
		return "", err
	}
	return filepath.Join(o.Out, name), v.pack(func(work, _ string) error {
		spec := filepath.Join(work, p.Name+".spec")
		if err := os.WriteFile(spec, text, 0o644); err != nil {
			return err
		}
		// With its home here, rpmbuild reads nobody's own macros and leaves no database behind.
		return tool.Run(ctx, append(o.env(), "HOME="+work), "rpmbuild", "-bb", "--nodeps", "--target", arch+"-linux",
			"--define", "_topdir "+work, "--define", "_tmppath "+work, "--define", "_rpmdir "+out,
			"--define", "_rpmfilename "+name, spec)
	})
}
