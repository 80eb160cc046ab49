//go:build unix

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/store"
	"halofy-agent/specs/rig"
)

const memories = 100_000

// prose makes up text whose words are as unevenly common as a language's.
type prose struct {
	*rand.Rand
	rank *rand.Zipf
}

func (p prose) words(count int, rank func() uint64) string {
	words := make([]string, count)
	for i := range words {
		words[i] = fmt.Sprint(rank(), "th")
	}
	return strings.Join(words, " ")
}

// searchMemories times mem_search as a host sees it. All memories are in the caller's own
// team, and none of their words is passed over as "the" would be.
func searchMemories(server *rig.Server, database string, proxy rig.Proxy) error {
	p := prose{Rand: rand.New(rand.NewPCG(1, 2))}
	p.rank = rand.NewZipf(p.Rand, 1.05, 2, 50_000) // the commonest word is in about three memories of four
	if err := fillMemories(server, database, p); err != nil {
		return err
	}
	common := func() uint64 { return p.Uint64N(20) }
	for _, kind := range []struct {
		name  string
		query func() string
	}{
		{"2 to 6 words, as they come in the text", func() string { return p.words(2+p.IntN(5), p.rank.Uint64) }},
		{"1 of the 20 commonest words", func() string { return p.words(1, common) }},
		{"2 to 6 of the 20 commonest words", func() string { return p.words(2+p.IntN(5), common) }},
	} {
		var r runner
		for range 300 {
			query := rig.Fields{"query": kind.query()}
			if err := r.lap(func() error { return saying(`"id"`)(proxy.Call(memory.Search, query)) }); err != nil {
				return err
			}
		}
		r.show(kind.name, fmt.Sprintf("p95 under 20, for mem_search in %d", memories))
	}
	return nil
}

// fillMemories writes as the server does, but many to a transaction.
func fillMemories(server *rig.Server, database string, p prose) error {
	const batch = 500
	ctx := context.Background()
	db, err := store.Open(ctx, store.Config{Dir: server.Data(), Database: database})
	if err != nil {
		return err
	}
	defer db.Close()
	author := store.Asker{Host: "codex"}
	for written := 0; written < memories; written += batch {
		if written%store.MaxMemoriesADay == 0 {
			key, err := signUp(server, fmt.Sprintf("author%d@example.com", written), "acme/eng")
			if err != nil {
				return err
			}
			if author.Account, err = db.Account(ctx, protocol.KeyOf(key)); err != nil {
				return err
			}
		}
		notes := make([]store.Note, batch)
		for i := range notes {
			notes[i].Note = memory.Note{Scope: memory.Team, Type: memory.Fact, Content: p.words(10+p.IntN(30), p.rank.Uint64)}
		}
		if _, err := db.Remember(ctx, author, notes...); err != nil {
			return err
		}
	}
	return nil
}
