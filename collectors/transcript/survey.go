package transcript

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"halofy-agent/hosts"
)

// Survey is the usage in all of a profile's transcripts.
type Survey struct {
	// Uses has every copy of each response; see Distinct.
	Uses       []Use
	Files      int
	Bytes      int64
	Unreadable []string // the paths of files and folders
}

// found is a file of a Survey, and then its book.
type found struct {
	hosts.Owner
	path string
	size int64
	book *book
}

// maxReaders bounds memory, since each reader may hold a line of MaxLine.
const maxReaders = 16

// Add reads a profile on all cores. It may pass over what is older than since. Its
// only error is that of ctx.
func (s *Survey) Add(ctx context.Context, host hosts.Transcriber, profile string, since time.Time) error {
	for _, name := range host.TranscriptFolders() {
		base := filepath.Join(profile, name)
		unreadable := func(path string, err error) {
			if !errors.Is(err, fs.ErrNotExist) {
				s.Unreadable = append(s.Unreadable, filepath.Join(base, path))
			}
		}
		dir, err := openFolder(base)
		if err != nil {
			unreadable(".", err)
			continue
		}
		files := list(host, dir, since, unreadable)
		failures := readAll(ctx, host, dir, files)
		_ = dir.root.Close()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for i, err := range failures {
			if err != nil {
				unreadable(files[i].path, err)
			}
		}
		s.enter(slices.DeleteFunc(files, func(f found) bool { return f.book == nil }))
	}
	return nil
}

// list returns the files of the groups that were written to since then, largest first.
func list(host hosts.Transcriber, dir folder, since time.Time, unreadable func(string, error)) (files []found) {
	recent := map[string]bool{}
	_ = fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if owner, ok := host.Owner(path); ok && err == nil {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				recent[owner.Group] = recent[owner.Group] || !info.ModTime().Before(since)
				files = append(files, found{Owner: owner, path: path, size: info.Size()})
			}
		}
		if err != nil {
			unreadable(path, err)
		}
		return nil
	})
	files = slices.DeleteFunc(files, func(f found) bool { return !recent[f.Group] })
	slices.SortFunc(files, func(a, b found) int { return cmp.Compare(b.size, a.size) })
	return files
}

func readAll(ctx context.Context, host hosts.Transcriber, dir folder, files []found) []error {
	failures := make([]error, len(files))
	var taken atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders) {
		readers.Go(func() {
			c := clerk{host: host, dir: dir}
			for i := taken.Add(1) - 1; i < int64(len(files)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				if f := &files[i]; f.Packed {
					failures[i] = errors.ErrUnsupported
				} else {
					f.book, failures[i] = c.read(ctx, f.Session, hosts.Transcript{Path: f.path, Agent: f.Agent})
				}
			}
		})
	}
	readers.Wait()
	return failures
}

// enter adds the books' responses, and what their running totals have beyond them.
func (s *Survey) enter(files []found) {
	type lineage struct {
		group string
		start int64
	}
	agents, related, count := map[hosts.Owner][]*book{}, map[lineage][]*book{}, 0
	for _, f := range files {
		s.Files, s.Bytes, count = s.Files+1, s.Bytes+f.book.size, count+len(f.book.uses)+len(f.book.closings)
		if f.Agent != "" {
			session := hosts.Owner{Group: f.Group, Session: f.Session}
			agents[session] = append(agents[session], f.book)
		}
		for i, c := range f.book.closings {
			if l := (lineage{f.Group, c.Start.UnixMilli()}); i == 0 || !c.Start.Equal(f.book.closings[i-1].Start) {
				related[l] = append(related[l], f.book)
			}
		}
	}
	s.Uses = slices.Grow(s.Uses, count)
	for _, f := range files {
		if s.Uses = append(s.Uses, f.book.uses...); f.Agent != "" {
			continue
		}
		l := ledger{own: f.book, agents: agents[f.Owner], relatives: func(start time.Time) []*book {
			return related[lineage{f.Group, start.UnixMilli()}]
		}}
		for _, record := range slices.Concat(l.settle(0)) {
			s.Uses = append(s.Uses, useOf(&record))
		}
	}
}
