package protocol

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The routes by which an account key fetches what is published for its team.
const (
	CatalogPath = "/v1/content"        // POST; the answer is a Catalog
	BodiesPath  = "/v1/content/bodies" // POST a list of digests; the answer is a list of bodies
)

// The limits on what is published, in bytes unless they count.
const (
	MaxInstruction  = 16 << 10 // one team's instructions
	MaxInstructions = 64 << 10 // those of a team and all above it
	MaxSkill        = 2 << 20  // as a body, which is a third larger than its files
	MaxKnowledge    = 1 << 20  // one document
	MaxSkills       = 200      // the count for a team and all above it
	MaxDocuments    = 2000     // likewise, of knowledge
	MaxCatalog      = 16 << 20 // all bodies for a team and all above it
	MaxBodies       = 2 << 20  // the bodies in one answer
	MaxDigests      = 256      // the count in one request for bodies
)

// Kind is a kind of published content.
type Kind string

// The kinds. A team has one document of instructions, whose name is that of its kind.
const (
	Instructions Kind = "instructions"
	Skill        Kind = "skill"
	Knowledge    Kind = "knowledge"
)

// Item describes one published thing. Its body is text: Markdown, or for a skill a SkillBody.
type Item struct {
	Team   string `json:"team"`
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	Digest string `json:"digest"` // of the body
	Size   int    `json:"size"`
}

// Compare orders the items of one line of teams: the outermost team first, then by kind and name.
func (i Item) Compare(other Item) int {
	return cmp.Or(cmp.Compare(i.Team, other.Team), cmp.Compare(i.Kind, other.Kind), cmp.Compare(i.Name, other.Name))
}

// Catalog is all that is published for a team and the teams above it, in the order of Item.Compare.
type Catalog struct {
	Team    string `json:"team"`
	Version string `json:"version"` // see ContentVersion
	Items   []Item `json:"items"`
}

// Digest returns the SHA-256 of a body, in hex.
func Digest(body string) string {
	sum := sha256.Sum256([]byte(body))
	return hex.EncodeToString(sum[:])
}

// ShelfDigest sums up the items of one team, which are in order.
func ShelfDigest(items []Item) string {
	var text strings.Builder
	for _, i := range items {
		fmt.Fprintf(&text, "%s\t%s\t%s\t%s\t%d\n", i.Team, i.Kind, i.Name, i.Digest, i.Size)
	}
	return Digest(text.String())
}

// ContentVersion sums up the ShelfDigest of each team that has items, outermost first. With none it is empty.
func ContentVersion(shelves []string) string {
	if len(shelves) == 0 {
		return ""
	}
	return Digest(strings.Join(shelves, "\n"))[:32]
}

// VersionOf returns the ContentVersion of a catalog's items.
func VersionOf(items []Item) string {
	var shelves []string
	for from, n := 0, 1; n <= len(items); n++ {
		if n == len(items) || items[n].Team != items[from].Team {
			shelves, from = append(shelves, ShelfDigest(items[from:n])), n
		}
	}
	return ContentVersion(shelves)
}

// Check verifies a catalog's scopes, order, names, sizes and version.
func (c Catalog) Check() error {
	for n, item := range c.Items {
		if !Inherits(c.Team, item.Team) {
			return fmt.Errorf("it has content of %.80q, which is not a team above %s", item.Team, c.Team)
		}
		if n > 0 && c.Items[n-1].Compare(item) >= 0 {
			return errors.New("its items are out of order")
		}
		if err := item.Check(); err != nil {
			return err
		}
	}
	if VersionOf(c.Items) != c.Version {
		return errors.New("its version is not the digest of its items")
	}
	return CheckTotals(c.Items)
}

// CheckTotals verifies the limits on all that one team receives.
func CheckTotals(items []Item) error {
	count, size := map[Kind]int{}, map[Kind]int{}
	for _, item := range items {
		count[item.Kind]++
		size[item.Kind] += item.Size
	}
	switch all := size[Instructions] + size[Skill] + size[Knowledge]; {
	case size[Instructions] > MaxInstructions:
		return fmt.Errorf("the instructions come to %d bytes, and the limit is 64 KiB in all", size[Instructions])
	case count[Skill] > MaxSkills:
		return fmt.Errorf("there are %d skills, and the limit is %d", count[Skill], MaxSkills)
	case count[Knowledge] > MaxDocuments:
		return fmt.Errorf("there are %d documents of knowledge, and the limit is %d", count[Knowledge], MaxDocuments)
	case all > MaxCatalog:
		return fmt.Errorf("the content comes to %d bytes, and the limit is %d MiB", all, MaxCatalog>>20)
	}
	return nil
}

// Effective returns the items in force. Of skills that share a name, that is the nearest team's.
func (c Catalog) Effective() []Item {
	nearest := map[string]string{}
	for _, item := range c.Items {
		if item.Kind == Skill {
			nearest[item.Name] = item.Team
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Items), func(i Item) bool {
		return i.Kind == Skill && nearest[i.Name] != i.Team
	})
}
