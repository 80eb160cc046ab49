package store

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// pseudonym takes the place of the person's address in the rows that stay.
func (e *erasure) pseudonym() string { return "erased:" + e.Person }

// redactor returns a function that replaces the address, but not a longer one that contains it.
func (e *erasure) redactor() func(string) string {
	address := regexp.MustCompile(`(?i)[\pL\pN._%+-]*` + regexp.QuoteMeta(e.Email) + `(?:[\pL\pN-]|\.[\pL\pN])*`)
	return func(text string) string {
		return address.ReplaceAllStringFunc(text, func(found string) string {
			if Fold(found) == e.Email {
				return e.pseudonym()
			}
			return found
		})
	}
}

// mayMention returns the condition for text that could hold the address $1.
func mayMention(text string) string { return `lower(` + text + `) LIKE '%' || $1 || '%'` }

const auditWords = `actor || ' ' || subject || ' ' || detail`

// eachMention calls visit with each different text that has the address in it and would stay, and
// with how many rows hold it. It passes over the audit log, what other people's devices reported
// of their work, and what administrators published, which is signed or hashed.
func (e *erasure) eachMention(c conn, visit func(table, column, text string, rows int64) error) error {
	passedOver := []string{
		"audit", "events", "sessions", "conversations", "decisions", "usage", "person_days", "person_periods",
		"memories", "memory_sources", "policies.content", "published.body", "passages",
	}
	redact := e.redactor()
	for _, t := range e.tables {
		theirs := strings.ReplaceAll(strings.Join(append(e.tables.Ties(t), `FALSE`), ` OR `), "$1", fmt.Sprint(e.person))
		for _, col := range t.Columns {
			if col.Kind != "TEXT" || slices.Contains(passedOver, t.Name) || slices.Contains(passedOver, t.Name+"."+col.Name) {
				continue
			}
			texts := map[string]int64{}
			if err := c.each(func(row scanner) error {
				var text string
				err := row.Scan(&text)
				if redact(text) != text {
					texts[text]++
				}
				return err
			}, `SELECT `+col.Name+` FROM `+t.Name+` WHERE `+mayMention(col.Name)+` AND (`+theirs+`) IS NOT TRUE`,
				e.Email); err != nil {
				return err
			}
			for text, rows := range texts {
				if err := visit(t.Name, col.Name, text, rows); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *erasure) countMentions(c conn) (mentions int64, err error) {
	if err := e.eachMention(c, func(_, _, _ string, rows int64) error {
		mentions += rows
		return nil
	}); err != nil {
		return 0, err
	}
	redact := e.redactor()
	err = c.each(func(row scanner) error {
		var text string
		err := row.Scan(&text)
		if redact(text) != text {
			mentions++
		}
		return err
	}, `SELECT `+auditWords+` FROM audit WHERE `+mayMention(auditWords), e.Email)
	return mentions, err
}

// replaceMentions replaces the address everywhere but in the audit entries up to one.
func (e *erasure) replaceMentions(c conn, audited int64) error {
	redact := e.redactor()
	err := e.eachMention(c, func(table, column, text string, rows int64) error {
		e.Mentions += rows
		return c.exec(`UPDATE `+table+` SET `+column+` = $1 WHERE `+column+` = $2`, redact(text), text)
	})
	if err == nil {
		_, err = e.amendAfter(c, audited, func(amend func(conn) error) error { return amend(c) })
	}
	return err
}

// amendAudit replaces the address in the entries after one, and returns how far it has come.
func (e *erasure) amendAudit(ctx context.Context, after int64) (int64, error) {
	return e.amendAfter(e.reading(ctx), after, func(amend func(conn) error) error { return e.step(ctx, amend) })
}

func (e *erasure) amendAfter(c conn, after int64, write func(func(conn) error) error) (last int64, err error) {
	if err := c.row(`SELECT entries FROM audit_head`).Scan(&last); err != nil {
		return 0, err
	}
	for {
		var entries []auditEntry
		if err := c.each(func(row scanner) error {
			entries = append(entries, auditEntry{})
			return entries[len(entries)-1].scan(row)
		}, `SELECT `+auditColumns+` FROM audit WHERE id > $2 AND `+mayMention(auditWords)+
			` ORDER BY id LIMIT `+strconv.Itoa(sweepRows), e.Email, after); err != nil || entries == nil {
			return last, err
		}
		if err := write(func(c conn) error { return e.amend(c, entries) }); err != nil {
			return 0, err
		}
		after = entries[len(entries)-1].id
	}
}

func (e *erasure) amend(c conn, found []auditEntry) error {
	key, redact := e.chain(), e.redactor()
	for _, stale := range found {
		var was auditEntry // read again, since another erasure may have amended it
		if err := was.scan(c.row(`SELECT `+auditColumns+` FROM audit WHERE id = $1`, stale.id)); err != nil {
			return err
		}
		now := was
		now.actor, now.subject, now.detail = redact(was.actor), redact(was.subject), redact(was.detail)
		if now.actor == was.actor && now.subject == was.subject && now.detail == was.detail {
			continue
		}
		if was.actor == e.Email && strings.HasPrefix(was.action, "signin.") {
			now.detail = "" // it names their OS account
		}
		// An entry that was tampered with must not come out vouched for.
		if now.amendment = nil; key.vouchesFor(was) {
			now.amendment = key.amendment(now)
		}
		if err := c.exec(`UPDATE audit SET actor = $1, subject = $2, detail = $3, amendment = $4, salt = NULL WHERE id = $5`,
			now.actor, now.subject, now.detail, now.amendment, now.id); err != nil {
			return err
		}
		e.Mentions++
	}
	return nil
}
