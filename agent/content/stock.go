package content

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"halofy-agent/agent/state"
	"halofy-agent/protocol"
)

// Stock is the folder in which the service keeps one account's content: the catalog, and each
// body under its digest. What is there already is never downloaded again.
type Stock string

// Holding says what a Stock has ready to deliver. Each text is named by its digest.
type Holding struct {
	Team         string            `json:"team,omitempty"`
	Version      string            `json:"version,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Skills       map[string]Sealed `json:"skills,omitempty"`
}

// Sealed is one skill: the digest of its files as they will be written, and that of its body.
type Sealed struct {
	Digest string `json:"digest"`
	Body   string `json:"body"`
}

// Download returns the bodies that have the first of some digests: at least one.
type Download func(ctx context.Context, digests []string) ([]string, error)

// Fill verifies a catalog, and downloads and verifies the bodies that are missing. If it fails,
// what was held before is still whole.
func (s Stock) Fill(ctx context.Context, catalog protocol.Catalog, download Download) (Holding, error) {
	if err := catalog.Check(); err != nil {
		return Holding{}, fmt.Errorf("the server's catalog was refused: %w", err)
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return Holding{}, err
	}
	missing := slices.DeleteFunc(catalog.Effective(), func(item protocol.Item) bool {
		_, err := s.Read(item.Digest)
		return err == nil
	})
	for len(missing) > 0 {
		var digests []string
		for _, item := range missing[:min(len(missing), protocol.MaxDigests)] {
			digests = append(digests, item.Digest)
		}
		bodies, err := download(ctx, digests)
		if err != nil {
			return Holding{}, err
		}
		if len(bodies) == 0 || len(bodies) > len(digests) {
			return Holding{}, errors.New("the server did not send the content that was asked for")
		}
		for i, body := range bodies {
			if err := missing[i].CheckBody(body); err != nil {
				return Holding{}, fmt.Errorf("the server's content was refused: %w", err)
			}
			if _, err := s.write(body); err != nil {
				return Holding{}, err
			}
		}
		missing = missing[len(bodies):]
	}
	return s.compose(catalog)
}

// Narrow drops what a team does not inherit. It needs no server, so that someone who has
// changed teams loses the old team's content even while the new team's cannot be fetched.
func (s Stock) Narrow(team string) Holding {
	catalog, _ := state.Read[protocol.Catalog](s.catalog()) // without it, nothing is kept
	catalog.Team = team
	catalog.Items = slices.DeleteFunc(catalog.Items, func(i protocol.Item) bool {
		_, err := s.Read(i.Digest) // one that a nearer team's skill hid was never fetched
		return err != nil || !protocol.Inherits(team, i.Team)
	})
	catalog.Version = protocol.VersionOf(catalog.Items)
	held, err := s.compose(catalog)
	if err != nil {
		return Holding{Team: team}
	}
	return held
}

// compose turns a catalog whose bodies are at hand into what hosts load.
func (s Stock) compose(catalog protocol.Catalog) (held Holding, err error) {
	held = Holding{Team: catalog.Team, Version: catalog.Version, Skills: map[string]Sealed{}}
	texts := map[protocol.Kind][]document{}
	for _, item := range catalog.Effective() {
		body, err := s.Read(item.Digest)
		if err == nil {
			err = item.CheckBody(body)
		}
		if err != nil {
			return Holding{}, err
		}
		if item.Kind != protocol.Skill {
			texts[item.Kind] = append(texts[item.Kind], document{item, body})
			continue
		}
		files, _ := protocol.ParseSkill(body) // CheckBody has parsed it
		held.Skills[item.Name] = Sealed{Digest: digestOf(seal(item.Name, files)), Body: item.Digest}
	}
	if documents := texts[protocol.Instructions]; len(documents) > 0 {
		held.Instructions, err = s.write(instructionsText(documents))
	}
	if documents := texts[protocol.Knowledge]; len(documents) > 0 && err == nil {
		files := knowledgeSkill(documents)
		skill := Sealed{Digest: digestOf(seal(protocol.KnowledgeSkill, files))}
		skill.Body, err = s.write(files.String())
		held.Skills[protocol.KnowledgeSkill] = skill
	}
	if err != nil {
		return Holding{}, err
	}
	return held, state.Write(s.catalog(), catalog, state.Nobody)
}

// Prune deletes all that is not part of a holding, which has to be the latest.
func (s Stock) Prune(held Holding) error {
	if held.Version == "" {
		return os.RemoveAll(string(s))
	}
	catalog, err := state.Read[protocol.Catalog](s.catalog())
	if err != nil {
		return err
	}
	keep := map[string]bool{filepath.Base(s.catalog()): true, held.Instructions: true}
	for _, item := range catalog.Items {
		keep[item.Digest] = true
	}
	for _, skill := range held.Skills {
		keep[skill.Body] = true
	}
	files, err := os.ReadDir(string(s))
	for _, file := range files {
		if !keep[file.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(string(s), file.Name())))
		}
	}
	return err
}

// Read returns the text that has a digest.
func (s Stock) Read(digest string) (string, error) {
	data, err := os.ReadFile(filepath.Join(string(s), digest))
	if err == nil && protocol.Digest(string(data)) != digest {
		err = fmt.Errorf("%s: %w", filepath.Join(string(s), digest), state.ErrDamaged)
	}
	return string(data), err
}

// Skill returns the files of a skill that is held.
func (s Stock) Skill(skill Sealed) (files protocol.SkillBody, err error) {
	body, err := s.Read(skill.Body)
	if err == nil {
		err = json.Unmarshal([]byte(body), &files)
	}
	return files, err
}

// write needs no sync to disk: whatever a crash damages fails its digest, and is fetched again.
func (s Stock) write(text string) (digest string, err error) {
	digest = protocol.Digest(text)
	if _, err := s.Read(digest); err == nil {
		return digest, nil
	}
	_ = os.Remove(filepath.Join(string(s), digest)) // one that cannot be read may not be writable either
	return digest, os.WriteFile(filepath.Join(string(s), digest), []byte(text), 0o600)
}

func (s Stock) catalog() string { return filepath.Join(string(s), "catalog.json") }
