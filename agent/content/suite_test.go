//go:build unix

package content_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/content"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

func TestContent(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "content")
}

// shelf stands in for a server: it has what is published for acme/eng.
type shelf struct {
	bodies     map[protocol.Item]string
	downloaded []string
}

func (s *shelf) publish(team string, kind protocol.Kind, name, body string) {
	s.withdraw(team, name)
	s.bodies[protocol.Item{Team: team, Kind: kind, Name: name, Digest: protocol.Digest(body), Size: len(body)}] = body
}

func (s *shelf) instruct(team, text string) {
	s.publish(team, protocol.Instructions, "instructions", text+"\n")
}

func (s *shelf) teach(name, text string, more ...protocol.SkillFile) {
	files := append(protocol.SkillBody{{Path: "SKILL.md", Data: []byte(text)}}, more...)
	s.publish("acme/eng", protocol.Skill, name, files.String())
}

func (s *shelf) withdraw(team, name string) {
	for item := range s.bodies {
		if item.Team == team && item.Name == name {
			delete(s.bodies, item)
		}
	}
}

func (s *shelf) catalog() protocol.Catalog {
	c := protocol.Catalog{Team: "acme/eng"}
	for item := range s.bodies {
		c.Items = append(c.Items, item)
	}
	slices.SortFunc(c.Items, protocol.Item.Compare)
	c.Version = protocol.VersionOf(c.Items)
	return c
}

func (s *shelf) download(_ context.Context, digests []string) ([]string, error) {
	for item, body := range s.bodies {
		if item.Digest == digests[0] {
			s.downloaded = append(s.downloaded, item.Name)
			return []string{body}, nil
		}
	}
	return nil, fs.ErrNotExist
}

// account is both sides of delivery, in a throwaway home.
type account struct {
	*shelf
	home, own string
	hosts     []string
	stock     content.Stock
	state     content.State
	now       time.Time
}

func newAccount(names ...string) *account {
	dir := GinkgoT().TempDir()
	Expect(os.Mkdir(filepath.Join(dir, "home"), 0o700)).To(Succeed())
	return &account{
		shelf: &shelf{bodies: map[protocol.Item]string{}}, hosts: names, now: time.Now(),
		home: filepath.Join(dir, "home"), own: filepath.Join(dir, "own"), stock: content.Stock(filepath.Join(dir, "stock")),
	}
}

func (a *account) path(name string) string { return filepath.Join(a.home, name) }

func (a *account) profile(name string) string {
	host, _ := all.Named(name)
	return host.Spec().Profile(hosts.Env{Home: a.home})
}

func (a *account) order() content.Order {
	profiles := map[string][]string{}
	for _, name := range a.hosts {
		profiles[name] = []string{a.profile(name)}
	}
	return a.state.Order(profiles, a.now)
}

// sync fetches and delivers, and returns each host's state and reason.
func (a *account) sync() map[string]string {
	GinkgoHelper()
	held, err := a.stock.Fill(context.Background(), a.catalog(), a.download)
	Expect(err).NotTo(HaveOccurred())
	Expect(a.stock.Prune(held)).To(Succeed())
	a.state.Held, a.state.Offered, a.state.Confirmed = held, held.Version, a.now
	return a.deliver()
}

func (a *account) deliver() map[string]string {
	GinkgoHelper()
	c := content.Consignment{Order: a.order()}
	if c.Instructions != "" {
		c.Text, _ = a.stock.Read(c.Instructions)
	}
	report, _, err := content.Home{
		Ledger: edit.NewLedger(a.own),
		Target: func(_ hosts.Host, profile string) (hosts.Target, bool) {
			return hosts.Target{Profile: profile, Home: a.home}, true
		},
		Skill: func(_ context.Context, name string) (protocol.SkillBody, error) {
			return a.stock.Skill(a.state.Held.Skills[name])
		},
	}.Deliver(context.Background(), c)
	Expect(err).NotTo(HaveOccurred())
	a.state.Accept(report, a.now)
	states := map[string]string{}
	for _, r := range a.state.Receipts(content.Circumstances{Order: c.Order, Now: a.now}) {
		if states[r.Host] = string(r.State); r.Reason != "" {
			states[r.Host] += " " + r.Reason
		}
	}
	return states
}

func (a *account) write(name, text string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(a.path(name)), 0o700)).To(Succeed())
	Expect(os.WriteFile(a.path(name), []byte(text), 0o600)).To(Succeed())
}

func (a *account) link(name, target string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(a.path(name)), 0o700)).To(Succeed())
	Expect(os.Symlink(a.path(target), a.path(name))).To(Succeed())
}

// files returns the text of every regular file in the home, by its path there.
func (a *account) files() map[string]string {
	files := map[string]string{}
	Expect(fs.WalkDir(os.DirFS(a.home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(a.path(name))
			files[name] = string(text)
		}
		return err
	})).To(Succeed())
	return files
}

// holding returns the files that hold a text.
func (a *account) holding(text string) (names []string) {
	for name, held := range a.files() {
		if matches, _ := ContainSubstring(text).Match(held); matches {
			names = append(names, name)
		}
	}
	return names
}
