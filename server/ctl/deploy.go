package ctl

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/packaging/mdm"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// deployment is one run of a deploy command.
type deployment struct {
	output
	dir       string
	force     bool
	devices   mdm.Settings
	tokenFile string
	expires   lifetime
	uses      uint32
}

func (s *settings) deployCommands() []*cobra.Command {
	return []*cobra.Command{group("deploy", "Write the files for Jamf, Intune, Group Policy and Ansible",
		s.deploySystem(mdm.MacOS, "Write a profile, the script that delivers the token, and a Jamf attribute"),
		s.deploySystem(mdm.Windows, "Write a form for Intune, its two scripts and Group Policy templates"),
		s.deploySystem(mdm.Linux, "Write agent.yaml and an Ansible playbook"),
		s.deployLeaf(new(deployment), "hosts", "Write the hooks to merge into host settings that you already manage",
			func(d *deployment, _ *cobra.Command) error {
				files, err := mdm.Fragments()
				if err == nil {
					err = d.vacant(files)
				}
				if err != nil {
					return err
				}
				return d.write(files, "")
			}),
	)}
}

// deployLeaf returns a command that needs no server, unless run makes a token.
func (s *settings) deployLeaf(
	d *deployment, name, short string, run func(*deployment, *cobra.Command) error,
) *cobra.Command {
	cmd := s.leaf(name+" DIR", short, "deploy "+name+" ./"+name, nil)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d.output, d.dir = s.output(cmd), args[0]
		return run(d, cmd)
	}
	cmd.Flags().BoolVar(&d.force, "force", false, "replace files that are already there")
	return cmd
}

func (s *settings) deploySystem(system mdm.System, short string) *cobra.Command {
	d := &deployment{expires: lifetime{text: "90d", seconds: 90 * 24 * 3600, mayLast: true}}
	cmd := s.deployLeaf(d, string(system), short, func(d *deployment, cmd *cobra.Command) error {
		return s.deploy(cmd, d, system)
	})
	cmd.Long = short + ".\n\nThey hold a new enrollment token, unless --enroll-token-file gives one."
	cmd.Example += " --url https://halofy.example.com --expires 30d --uses 500"
	flags := cmd.Flags()
	flags.StringVar(&d.devices.Server, "url", "", "the `URL` at which devices reach the server (default: as --server)")
	flags.StringVar(&d.devices.Proxy, "device-proxy", "", "the `URL` of the proxy that devices must use")
	flags.StringVar(&d.devices.CAFile, "device-ca-file", "", "have devices also trust the PEM file at their `PATH`")
	flags.StringVar(&d.tokenFile, "enroll-token-file", "", "use the enrollment token in `FILE`, not a new one")
	flags.Var(&d.expires, "expires", `how long a new token enrolls devices, or "never"`)
	flags.Uint32Var(&d.uses, "uses", 0, "let a new token enroll at most `N` devices (0, the default: no limit)")
	cmd.MarkFlagsMutuallyExclusive("enroll-token-file", "expires")
	cmd.MarkFlagsMutuallyExclusive("enroll-token-file", "uses")
	return cmd
}

func (s *settings) deploy(cmd *cobra.Command, d *deployment, system mdm.System) (err error) {
	if d.devices.Server, err = s.publicURL(d.devices.Server); err != nil {
		return err
	}
	given := cmd.Flags().Changed("enroll-token-file")
	d.devices.EnrollToken = "pending" // all that can be checked is, before a token is made
	if given {
		if d.devices.EnrollToken, err = readEnrollToken(d.tokenFile); err != nil {
			return err
		}
	}
	files, err := mdm.Files(system, d.devices)
	if err != nil {
		return command.Usage("%w", err)
	}
	if err := d.vacant(files); err != nil {
		return err
	}
	if given {
		return d.write(files, "")
	}
	c, err := s.connect(cmd)
	if err != nil {
		return err
	}
	return d.writeWithNewToken(c, system)
}

func (d *deployment) writeWithNewToken(c *client, system mdm.System) error {
	token, err := post[admin.Token](c, "/tokens", admin.NewToken{Lifetime: d.expires.seconds, MaxUses: int64(d.uses)})
	if err != nil {
		return err
	}
	d.devices.EnrollToken = token.Secret
	files, err := mdm.Files(system, d.devices)
	if err == nil {
		err = d.write(files, token.ID)
	}
	if err != nil {
		_, revokeErr := post[admin.Token](c, "/tokens/"+url.PathEscape(token.ID)+"/revoke", nil)
		return errors.Join(err, revokeErr)
	}
	d.remark("They hold the new token %s. It expires: %s.", token.ID, when(token.Expires))
	return nil
}

// publicURL returns the address for devices. The one by which an administrator
// reaches the server from its own machine would send each device to itself.
func (s *settings) publicURL(flag string) (string, error) {
	if flag != "" {
		return admin.ServerURL(flag)
	}
	_, saved, err := s.credential()
	if err != nil {
		return "", err
	}
	address, err := s.address(saved)
	if err != nil {
		return "", err
	}
	if u, _ := url.Parse(address); protocol.Loopback(u.Hostname()) {
		return "", command.Usage("other devices cannot reach %s; give the server's public address with --url", address)
	}
	return address, nil
}

func readEnrollToken(path string) (string, error) {
	token, err := input.Token(path)
	if err != nil {
		return "", fmt.Errorf("%w; check --enroll-token-file", err)
	}
	// The admin token, given by mistake, would go to every device.
	if !strings.HasPrefix(token, "halofy_enroll_") {
		return "", fmt.Errorf("%s holds no enrollment token; save what `halofyctl devices token` prints", path)
	}
	return token, nil
}

func (d *deployment) vacant(files []mdm.File) error {
	if d.force {
		return nil
	}
	err := mdm.Vacant(d.dir, files)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w; nothing was written: name another folder, or add --force", err)
	}
	return err
}

func (d *deployment) write(files []mdm.File, tokenID string) error {
	if err := mdm.Write(d.dir, files); err != nil {
		return err
	}
	type written struct {
		Path   string `json:"path"`
		Secret bool   `json:"secret"`
	}
	report := struct {
		Token string    `json:"token_id,omitempty"`
		Files []written `json:"files"`
	}{Token: tokenID}
	rows := [][]string{{"FILE", "SECRET"}}
	for _, file := range files {
		report.Files = append(report.Files, written{file.Path(d.dir), file.Secret})
		rows = append(rows, []string{file.Path(d.dir), map[bool]string{true: "yes", false: "no"}[file.Secret]})
	}
	if d.json {
		return d.printJSON(report)
	}
	return d.table(rows)
}
