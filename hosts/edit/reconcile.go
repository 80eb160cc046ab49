package edit

import (
	"errors"
	"slices"
)

// claim is the ledger's record of one entry, or with no Key of a Whole file.
type claim struct {
	Owner  string   `json:"owner"`
	Key    []string `json:"key,omitempty"`
	Digest string   `json:"digest,omitempty"` // of the value that we wrote; in a list, of our item
	List   *List    `json:"list,omitempty"`
	Was    string   `json:"was,omitempty"` // the text of the value that was there before ours
}

func (c claim) equal(other claim) bool {
	return c.Owner == other.Owner && c.Digest == other.Digest && slices.Equal(c.Key, other.Key)
}

func (e Entry) claim(owner string) claim {
	value := e.Value
	if e.List != nil {
		value, _ = get(e.List.items(value), path{0})
	}
	return claim{Owner: owner, Key: e.Key, Digest: digest(value), List: e.List}
}

// adopt returns claims on those entries that the document shows to be ours already.
func (d *document) adopt(owner string, entries []Entry) ([]claim, error) {
	var claims []claim
	for _, entry := range entries {
		c, parents := entry.claim(owner), len(entry.Key)-1
		value, found := d.get(pathOf(entry.Key))
		if entry.List != nil {
			list, err := d.list(entry.Key, *entry.List, c.Digest)
			if err != nil {
				return nil, err
			}
			found, parents = list.present(), len(entry.Key)
		} else {
			found, c.Digest = found && entry.Adopt, digest(value)
		}
		if !found {
			continue
		}
		claims = append(claims, c)
		// Who made the tables around it is forgotten. They go if nothing else is in them.
		for n := range parents {
			d.scaffolds = union(d.scaffolds, []scaffold{{Key: entry.Key[:n+1]}}, scaffold.equal)
		}
	}
	return claims, nil
}

// reconcile takes the document from an owner's claims to its entries, and returns the new claims.
func (d *document) reconcile(owner string, held []claim, entries []Entry) ([]claim, error) {
	var claims []claim
	for _, entry := range entries {
		claims = append(claims, entry.claim(owner))
	}
	for _, old := range held {
		stays := slices.ContainsFunc(claims, func(c claim) bool {
			return c.equal(old) || c.List != nil && old.List != nil && slices.Equal(c.Key, old.Key)
		})
		if !stays {
			if err := d.withdraw(old); err != nil {
				return nil, err
			}
		}
	}
	for i, entry := range entries {
		ensure := d.ensureValue
		if entry.List != nil {
			ensure = d.ensureElement
		}
		if err := ensure(&claims[i], entry.Value, held); err != nil {
			return nil, err
		}
	}
	return claims, nil
}

func (d *document) ensureElement(c *claim, want any, held []claim) error {
	digests := []string{c.Digest}
	for _, old := range held {
		digests = append(digests, old.Digest)
	}
	list, err := d.list(c.Key, *c.List, digests...)
	if err != nil {
		return err
	}
	return list.ensure(want)
}

func (d *document) ensureValue(c *claim, want any, held []claim) (err error) {
	at := pathOf(c.Key)
	value, found := d.get(at)
	if !found {
		return d.insert(c.Key, want, false)
	}
	if digest(value) != c.Digest {
		// This is someone's latest word, and so the one to restore.
		if c.Was, err = d.replace(at, want); errors.Is(err, errScattered) {
			return d.misfit(at, "is a table where a value belongs")
		}
		return err
	}
	if i := slices.IndexFunc(held, c.equal); i >= 0 {
		c.Was = held[i].Was
	} else if s := d.syntax.outline(d.text).find(at); s != nil {
		c.Was = d.text[s.value:s.end] // someone wanted the same, so it stays when we go
	}
	return nil
}

// withdraw undoes a claim. A value that someone has changed since is theirs, and stays.
func (d *document) withdraw(c claim) error {
	if c.List != nil {
		list, err := d.list(c.Key, *c.List, c.Digest)
		if err != nil {
			return err
		}
		return list.evict(-1)
	}
	at := pathOf(c.Key)
	switch value, found := d.get(at); {
	case !found || digest(value) != c.Digest:
		return nil
	case c.Was != "":
		return d.restore(at, c.Was)
	}
	return d.remove(at)
}
