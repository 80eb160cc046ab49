package content

import (
	"path/filepath"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

// Inquiry asks the account what a host would load under a skill's name.
type Inquiry struct {
	Name    string       `json:"name"`
	Host    string       `json:"host"`
	Target  hosts.Target `json:"target"`
	Project string       `json:"project"`
	// Ours has the folders that we have put it in. With Direct, they count whether or not the host looks there.
	Ours   []string `json:"ours"`
	Direct bool     `json:"direct,omitempty"`
}

// Finding answers an Inquiry.
type Finding struct {
	Digests []string `json:"digests"` // of what is in those folders
	// Own means that the person has a skill or a command of that name.
	Own bool `json:"own,omitempty"`
}

// Inquire answers from the files. Only the account may call it.
func Inquire(q Inquiry) (f Finding) {
	host, _ := all.Named(q.Host)
	var loaded []string
	for _, folder := range (profile{Target: q.Target, Loading: hosts.LoadingOf(host)}).skillFolders(q.Project) {
		loaded = append(loaded, hosts.RealPath(filepath.Join(folder, q.Name)))
	}
	for _, folder := range q.Ours {
		others := slices.DeleteFunc(slices.Clone(loaded), func(path string) bool { return path == hosts.RealPath(folder) })
		if !q.Direct && len(others) == len(loaded) {
			continue
		}
		if digest := weigh(folder); digest != "" {
			f.Digests = append(f.Digests, digest)
		}
		loaded = others
	}
	f.Own = slices.ContainsFunc(loaded, func(folder string) bool { return personal(folder) != "" })
	return f
}
