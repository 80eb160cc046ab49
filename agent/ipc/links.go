package ipc

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The service opens no path in a home, yet must know which file a tool has really read. So before it replies to a
// frame, it may ask where some paths lead. The hook is waiting anyway, and sees the files as its host does.

const (
	// LinkPatience is how long links are followed. A path may lead into a mount that does not answer.
	LinkPatience = 2 * time.Second
	maxPath      = 4096
)

// FollowLinks returns the real path of each absolute path that leads through a link, or nil if that takes too long.
// Only the account may call it.
func FollowLinks(paths []string) map[string]string {
	done := make(chan map[string]string, 1)
	go func() {
		links, known := map[string]string{}, map[string]string{}
		for _, name := range paths {
			if native := filepath.Clean(name); followable(name) && resolve(native, known) != native {
				links[name] = known[native]
			}
		}
		done <- links
	}()
	select {
	case links := <-done:
		return links
	case <-time.After(LinkPatience):
		return nil
	}
}

// followable is false for what no OS would open. A word that only looks like the path of a share must not make
// Windows sign in there.
func followable(name string) bool {
	return name != "" && len(name) <= maxPath && !strings.HasPrefix(name, "//") && !strings.Contains(name, "\x00")
}

// resolve follows the links in as much of a path as exists: a tool may be about to write the rest.
func resolve(name string, known map[string]string) string {
	if known[name] == "" {
		target := name
		_, err := os.Lstat(name) // most words of a command are no file, and this tells in one call
		exists := err == nil
		if exists {
			target, err = filepath.EvalSymlinks(name)
		}
		if above := filepath.Dir(name); err != nil && above != name {
			target = filepath.Join(resolve(above, known), filepath.Base(name))
		} else if err != nil {
			target = name
		}
		known[name] = target // first, so that a loop ends here
		if exists {
			known[name] = beyond(target, known)
		}
	}
	return known[name]
}

// beyond follows what EvalSymlinks does not: a link to a file that is yet to be written, and a junction on Windows.
func beyond(name string, known map[string]string) string {
	target, err := os.Readlink(name)
	if err != nil {
		return name
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(name), target)
	}
	return resolve(filepath.Clean(target), known)
}

// AskLinks has the sender of a frame follow links, and returns what FollowLinks would there. The question is a list
// of paths. The answer is a list of pairs, each a path and its real one, or no field at all.
func AskLinks(caller io.ReadWriter, paths []string) (map[string]string, error) {
	var list []byte
	for _, name := range paths {
		if followable(name) && len(list) < MaxPayload/4 {
			list = append(append(list, name...), 0)
		}
	}
	if err := (Message{KindLinks, [][]byte{list}}).Write(caller); err != nil {
		return nil, err
	}
	answer, err := Read(caller)
	if err != nil || len(answer.Fields) == 0 {
		return nil, err
	}
	links, pairs := map[string]string{}, strings.SplitN(string(answer.Field(0)), "\x00", 2*len(paths)+1)
	for ; len(pairs) > 1; pairs = pairs[2:] {
		links[pairs[0]] = pairs[1]
	}
	return links, nil
}

// answerLinks is the other side of AskLinks.
func answerLinks(question Message) Message {
	links := FollowLinks(strings.Split(string(question.Field(0)), "\x00"))
	if links == nil {
		return Message{Kind: KindLinks}
	}
	var pairs []byte
	for name, target := range links {
		pairs = append(pairs, name+"\x00"+target+"\x00"...)
	}
	return Message{KindLinks, [][]byte{pairs}}
}
