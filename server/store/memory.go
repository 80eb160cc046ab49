package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/admin"
	"halofy-agent/server/memory/fulltext"
	"halofy-agent/server/vault"
)

// Asker is an account that uses the memory tools from one of its hosts.
type Asker struct {
	Account
	Host, Session string
}

// private starts the namespaces that are one person's. No team's path has it.
const private = "@"

// spaces returns all the namespaces that a sees, from the narrowest. Every read goes by this list.
func (a Asker) spaces() []string {
	return append([]string{a.space(memory.Assistant), a.space(memory.User)}, protocol.Lineage(a.Person.Team)...)
}

// space returns the namespace that a writes to in a scope.
func (a Asker) space(scope memory.Scope) string {
	switch scope {
	case memory.Assistant:
		return private + a.Person.ID + "/" + a.Host
	case memory.Team:
		return a.Person.Team
	case memory.Org:
		top, _, _ := strings.Cut(a.Person.Team, "/")
		return top
	}
	return private + a.Person.ID
}

// describeSpace returns a namespace's scope, and its name as people see it, given whose it is if it is private.
func describeSpace(space, email string) (memory.Scope, string) {
	_, below, nested := strings.Cut(space, "/")
	switch own := strings.HasPrefix(space, private); {
	case own && nested:
		return memory.Assistant, email + "/" + below
	case own:
		return memory.User, email
	case nested:
		return memory.Team, space
	}
	return memory.Org, space
}

// superseded is the part of the index in which a namespace's superseded memories are.
func superseded(space string) string { return "~" + space }

func (s *Store) memoryHasher() fulltext.Hasher {
	return fulltext.NewHasher(s.master.Derive("memory words"))
}

// AuditMemory records the outcome of a call that changed nothing.
func (s *Store) AuditMemory(ctx context.Context, a Asker, tool, subject, outcome string) error {
	return s.writing(ctx, func(c conn) error { return c.auditMemory(a, tool, subject, outcome) })
}

func (c conn) auditMemory(a Asker, tool, subject, outcome string) error {
	action := "memory." + strings.TrimPrefix(tool, "mem_")
	return c.audit(Actor(a.Person.Email), action, subject, outcome+"; from "+a.Host+" in "+a.Person.Team)
}

// rightsOf returns all that a person may do.
func (c conn) rightsOf(a Account) (rights admin.Rights, err error) {
	err = c.each(collectRight(&rights), `SELECT role, team, content FROM rights WHERE person = $1
		UNION SELECT m.role, m.team, m.content FROM person_groups g JOIN mappings m ON m.name = g.name
		WHERE g.person = $1`, a.person)
	return rights, err
}

// recalled is a memory with its row.
type recalled struct {
	memory.Memory
	row, person int64
	space       string
}

// Outer joins keep the planner from starting anywhere but at memories.
const selectMemories = `SELECT m.id, m.person, m.space, m.uid, m.type, m.written, m.happened, m.ended,
	coalesce(m.successor, ''), p.email, p.uid, p.data_key, m.sealed FROM memories m LEFT JOIN people p ON p.id = m.person`

// memoryScanner returns what reads and decrypts a row of selectMemories.
func (s *Store) memoryScanner() func(scanner, *recalled) error {
	boxes := map[string]vault.Box{}
	return func(row scanner, m *recalled) (err error) {
		var author string
		var dataKey, sealed sql.RawBytes
		if err := row.Scan(&m.row, &m.person, &m.space, &m.ID, &m.Type, instant{&m.Written}, instant{&m.EventTime},
			instant{&m.ValidUntil}, &m.SupersededBy, &m.Author, &author, &dataKey, &sealed); err != nil {
			return err
		}
		if _, open := boxes[author]; !open {
			if boxes[author], err = s.master.Box(dataKey, author); err != nil {
				return fmt.Errorf("opening the key of %s: %w", author, err)
			}
		}
		plain, err := boxes[author].Open(sealed, m.ID)
		if err != nil {
			return fmt.Errorf("reading the memory %s: %w", m.ID, err)
		}
		m.Content = string(plain)
		m.Scope, m.Namespace = describeSpace(m.space, m.Author)
		return nil
	}
}

// memories returns those that meet the conditions.
func (s *Store) memories(c conn, w conditions, suffix string) (all []recalled, err error) {
	scan := s.memoryScanner()
	err = c.each(func(row scanner) error {
		all = append(all, recalled{})
		return scan(row, &all[len(all)-1])
	}, selectMemories+w.where()+suffix, w.args...)
	return all, err
}

// visibleMemory returns one memory. Another team's is refused just as one that does not exist.
func (s *Store) visibleMemory(c conn, a Asker, id string) (recalled, error) {
	var w conditions
	w.add(`m.uid = ?`, storable(id))
	found, err := s.memories(c, w, "")
	switch {
	case err != nil:
		return recalled{}, err
	case len(found) == 0 || !slices.Contains(a.spaces(), found[0].space):
		return recalled{}, noMemory(id)
	}
	return found[0], nil
}

func noMemory(id string) error {
	return admin.Refuse(admin.NotFound, "you can see no memory with the id %.40q; find one with mem_search", id)
}
