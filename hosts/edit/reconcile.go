package edit

import (
	"errors"
	"slices"

	"halofy-agent/hosts/edit/syntax"
)

// claim is the ledger's record of one entry, or with no Key of a Whole file.
type claim struct {
	Owner  string   `json:"owner"`
	Key    []string `json:"key,omitempty"`
	Digest string   `json:"digest,omitempty"` // of the value that we wrote; in a list, of our item
	List   *List    `json:"list,omitempty"`
	Was    string   `json:"was,omitempty"` // the text of the value that was there before ours
	// Mark is set for a Whole file whose name the host chose. Without it, the file is someone else's again.
	Mark string `json:"mark,omitempty"`
	// Theirs means that the list had this plain value before we wanted it.
	Theirs bool `json:"theirs,omitempty"`
	// Beside is set for an IfAbsent entry: the digest of the file's settings before ours came.
	Beside string `json:"beside,omitempty"`
	// KnownBy is as in Entry. Digest is then of those fields alone.
	KnownBy []string `json:"known_by,omitempty"`
}

// digestOf returns what Digest would be for a value.
func (c claim) digestOf(value any) string {
	table, isTable := value.(map[string]any)
	if !isTable || len(c.KnownBy) == 0 {
		return digest(value)
	}
	fields := map[string]any{}
	for _, name := range c.KnownBy {
		fields[name] = table[name]
	}
	return digest(fields)
}

func (c claim) inList(key []string) bool { return c.List != nil && slices.Equal(c.Key, key) }

// anyones says whether a list's element is a plain value that nothing shows to be ours.
func (e Entry) anyones() bool {
	_, isTable := e.Value.(map[string]any)
	return !isTable && !e.Adopt && e.List.Mark == ""
}

func (c claim) equal(other claim) bool {
	return c.Owner == other.Owner && c.Digest == other.Digest && slices.Equal(c.Key, other.Key)
}

func (e Entry) claim(owner string) claim {
	value := e.Value
	if e.List != nil {
		value, _ = get(e.List.items(value), syntax.Path{0})
	}
	c := claim{Owner: owner, Key: e.Key, List: e.List, KnownBy: e.KnownBy}
	c.Digest = c.digestOf(value)
	return c
}

// adopt returns claims on those entries that the document shows to be ours already.
func (d *document) adopt(owner string, entries []Entry) ([]claim, error) {
	var claims []claim
	for _, entry := range entries {
		c, parents := entry.claim(owner), len(entry.Key)-1
		value, found := d.get(syntax.PathOf(entry.Key))
		if entry.List != nil {
			list, err := d.list(entry.Key, *entry.List, c.Digest)
			if err != nil {
				return nil, err
			}
			found, parents = list.present() && !entry.anyones(), len(entry.Key)
		} else {
			found, c.Digest = found && entry.Adopt, c.digestOf(value)
		}
		if !found {
			continue
		}
		if entry.IfAbsent {
			c.Beside = fingerprint(nil)
		}
		claims = append(claims, c)
		// Who made the tables around it is forgotten. They go if nothing else is in them.
		for n := range parents {
			d.scaffolds = union(d.scaffolds, []syntax.Scaffold{{Key: entry.Key[:n+1]}}, syntax.Scaffold.Equal)
		}
	}
	return claims, nil
}

// reconcile takes the document from an owner's claims to its entries, and returns the new claims.
func (d *document) reconcile(owner string, held []claim, entries []Entry) ([]claim, error) {
	var claims, shared []claim
	for _, entry := range entries {
		c := entry.claim(owner)
		if entry.IfAbsent {
			c.Beside = fingerprint(d.tree)
			if i := slices.IndexFunc(held, c.equal); i >= 0 {
				c.Beside = held[i].Beside
			}
		}
		claims = append(claims, c)
	}
	for _, old := range held {
		switch {
		case slices.ContainsFunc(claims, func(c claim) bool { return c.equal(old) || old.List != nil && c.inList(old.Key) }):
		case old.Beside != "" && old.Was == "":
			shared = append(shared, old)
		default:
			if err := d.withdraw(old); err != nil {
				return nil, err
			}
		}
	}
	err := d.withdrawUnneeded(shared)
	for i := 0; i < len(entries) && err == nil; i++ {
		if entries[i].List != nil {
			err = d.ensureElement(&claims[i], entries[i], entries, held)
		} else {
			err = d.ensureValue(&claims[i], entries[i].Value, held)
		}
	}
	return claims, err
}

// withdrawUnneeded undoes claims on IfAbsent entries, if no setting has come that might rely on them.
func (d *document) withdrawUnneeded(claims []claim) error {
	var rest any = map[string]any(d.tree)
	for _, c := range claims {
		rest = put(rest, syntax.PathOf(c.Key), absent{})
	}
	for _, c := range claims {
		if now := fingerprint(rest.(map[string]any)); now == c.Beside || now == fingerprint(nil) {
			if err := d.withdraw(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *document) ensureElement(c *claim, entry Entry, entries []Entry, held []claim) error {
	var written []string
	for _, old := range held {
		if old.inList(c.Key) && !old.Theirs {
			written = append(written, old.Digest)
		}
	}
	list, err := d.list(c.Key, *c.List, append(written, c.Digest)...)
	if err != nil {
		return err
	}
	list.spare(c.Digest, entries)
	if _, _, found := list.locate(entry.Value); found && entry.anyones() && !slices.Contains(written, c.Digest) {
		c.Theirs, list.spared = true, append(list.spared, c.Digest)
		return list.evict(-1)
	}
	return list.ensure(entry.Value)
}

func (d *document) ensureValue(c *claim, want any, held []claim) (err error) {
	at := syntax.PathOf(c.Key)
	value, found := d.get(at)
	if !found {
		return d.insert(c.Key, want, false)
	}
	if len(c.KnownBy) > 0 { // the caller has seen that it is ours, so there is nothing to restore
		if c.digestOf(value) == c.Digest {
			return nil
		}
		if err := d.remove(at); err != nil {
			return err
		}
		return d.insert(c.Key, want, false)
	}
	if digest(value) != c.Digest {
		if c.Beside != "" {
			return nil
		}
		// This is someone's latest word, and so the one to restore.
		if c.Was, err = d.replace(at, want); errors.Is(err, errScattered) {
			if _, isTable := value.(map[string]any); !isTable {
				return d.misfit(at, unsafeToEdit)
			}
			return d.misfit(at, "is a table where a value belongs")
		}
		return err
	}
	if i := slices.IndexFunc(held, c.equal); i >= 0 {
		c.Was = held[i].Was
	} else if slot, found := syntax.Find(d.syntax, d.text, at); found {
		c.Was = slot.Text() // someone wanted the same, so it stays when we go
	}
	return nil
}

// withdraw undoes a claim. A value that someone has changed since is theirs, and stays.
func (d *document) withdraw(c claim) error {
	if c.Theirs {
		return nil
	}
	if c.List != nil {
		list, err := d.list(c.Key, *c.List, c.Digest)
		if err != nil {
			return err
		}
		return list.evict(-1)
	}
	at := syntax.PathOf(c.Key)
	switch value, found := d.get(at); {
	case !found || c.digestOf(value) != c.Digest:
		return nil
	case c.Was != "":
		return d.restore(at, c.Was)
	}
	return d.remove(at)
}
