package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"

	"halofy-agent/server/admin"
)

// Actor is who did something, as the audit log names them.
type Actor string

// chain is the key of the audit log, which comes from the master key.
//
// Each entry's link is a keyed hash of the entry and of the seal before it. A seal is
// a keyed hash of a link, and the database holds only the newest. So without the key
// nobody can change an entry, or give an earlier one the seal that would make it the last.
//
// A link covers an entry's words through a salted digest. An erasure changes the words,
// destroys the salt so that no guess at them can be confirmed, and vouches for what is left.
type chain []byte

func (s *Store) chain() chain { return s.master.Derive("audit chain") }

// auditEntry is a row of the audit log.
type auditEntry struct {
	id, happened                   int64
	actor, action, subject, detail string
	digest, salt, amendment, link  []byte
}

const auditColumns = `id, happened, actor, action, subject, detail, digest, salt, amendment, link`

func (e *auditEntry) scan(row scanner) error {
	return row.Scan(&e.id, &e.happened, &e.actor, &e.action, &e.subject, &e.detail,
		&e.digest, &e.salt, &e.amendment, &e.link)
}

// keyedHash hashes parts so that no two lists of them give the same input.
func keyedHash(key []byte, parts ...string) []byte {
	hash := hmac.New(sha256.New, key)
	for _, part := range parts {
		hash.Write(append(binary.AppendUvarint(nil, uint64(len(part))), part...))
	}
	return hash.Sum(nil)
}

func (k chain) seal(link []byte) []byte { return keyedHash(k, "seal", string(link)) }

func (k chain) link(seal []byte, e auditEntry) []byte {
	return keyedHash(k, "link", string(seal), fmt.Sprint(e.id, e.happened), e.action, string(e.digest))
}

func (k chain) amendment(e auditEntry) []byte {
	return keyedHash(k, "amendment", string(e.link), e.actor, e.subject, e.detail)
}

func (e *auditEntry) saltedDigest() []byte { return keyedHash(e.salt, e.actor, e.subject, e.detail) }

// vouchesFor reports whether e's words are those that were written, or that an erasure left.
func (k chain) vouchesFor(e auditEntry) bool {
	if e.amendment != nil {
		return hmac.Equal(e.amendment, k.amendment(e))
	}
	return hmac.Equal(e.digest, e.saltedDigest())
}

// audit notes an entry, which is written if the transaction is kept.
func (c conn) audit(by Actor, action, subject, detail string) error {
	if c.noted == nil {
		return fmt.Errorf("%s was audited outside a transaction", action)
	}
	*c.noted = append(*c.noted, auditEntry{
		happened: c.now, actor: storable(string(by)), action: action, subject: storable(subject), detail: storable(detail),
	})
	return nil
}

// storable returns text that both databases give back unchanged.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}

// startChain seals the empty log of a new database, so that no later log can be passed off as empty.
func (s *Store) startChain(c conn) error {
	return c.exec(`UPDATE audit_head SET seal = $1 WHERE entries = 0`, s.chain().seal(nil))
}

// extendChain writes a transaction's entries. The head is the last lock that any
// transaction takes, so it is held briefly and is never part of a deadlock.
func (s *Store) extendChain(c conn) error {
	if len(*c.noted) == 0 {
		return nil
	}
	var last int64
	var seal []byte
	if err := c.row(`UPDATE audit_head SET entries = entries RETURNING entries, seal`).Scan(&last, &seal); err != nil {
		return fmt.Errorf("extending the audit log: %w; run `halofyctl audit verify`", err)
	}
	var rows [][]any
	key := s.chain()
	for _, e := range *c.noted {
		last++
		e.id, e.salt = last, []byte(rand.Text())
		e.digest = e.saltedDigest()
		e.link = key.link(seal, e)
		seal = key.seal(e.link)
		rows = append(rows, []any{e.id, e.happened, e.actor, e.action, e.subject, e.detail, e.digest, e.salt, nil, e.link})
	}
	if err := s.insert(c, `audit (`+auditColumns+`)`, rows, "", nil); err != nil {
		return err
	}
	return c.exec(`UPDATE audit_head SET entries = $1, seal = $2`, last, seal)
}

// Audit lists the audit log, oldest first.
func (s *Store) Audit(ctx context.Context, p Paging) (admin.Page[admin.Entry], error) {
	return listByID(s.reading(ctx), p, func(row scanner, e *admin.Entry) (id string, err error) {
		err = row.Scan(&id, instant{&e.Time}, &e.Actor, &e.Action, &e.Subject, &e.Detail)
		return id, err
	}, `SELECT id, happened, actor, action, subject, detail FROM audit WHERE id > $1 ORDER BY id`)
}
