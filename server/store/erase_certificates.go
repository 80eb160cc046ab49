package store

import (
	"context"
	"crypto/ed25519"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// erasedDir, in the data folder, has a copy of each certificate. A backup from
// before an erasure would bring the person back, and these erase them again.
const erasedDir = "erased"

func (s *Store) erasureKey() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(s.master.Derive("erasure certificates"))
}

// ErasureKey returns the key by which certificates are verified. It never changes.
func (s *Store) ErasureKey(context.Context, struct{}) (admin.ErasureKey, error) {
	return admin.ErasureKey{Key: protocol.KeyOf(s.erasureKey())}, nil
}

// certify returns a certificate that names the address, and stores one that does not.
func (e *erasure) certify(c conn) (erased admin.Erased, err error) {
	e.Time = timeOf(c.now)
	nameless := e.Erasure
	nameless.Email = ""
	certificate, err := admin.Certify(e.erasureKey(), nameless)
	if err != nil {
		return erased, err
	}
	file, err := json.Marshal(certificate)
	if err != nil {
		return erased, err
	}
	if err := c.exec(`INSERT INTO erasures (uid, address, erased, certificate) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO NOTHING`, e.Person, e.addressHash(e.Email), c.now, file); err != nil {
		return erased, err
	}
	erased.Erasure = e.Erasure
	erased.Certificate, err = admin.Certify(e.erasureKey(), e.Erasure)
	return erased, err
}

// certifyAgain returns the certificate of an address that was erased, and that nobody has had since.
// A long erasure outlasts the request for it, and then nobody has received the first.
func (s *Store) certifyAgain(c conn, email string) (erased admin.Erased, err error) {
	var file []byte
	err = c.row(`SELECT certificate FROM erasures WHERE address = $1
		AND NOT EXISTS (SELECT 1 FROM people WHERE email = $2) ORDER BY id DESC LIMIT 1`,
		s.addressHash(email), storable(email)).Scan(&file)
	if errors.Is(err, sql.ErrNoRows) {
		return erased, nil
	} else if err == nil {
		erased.Erasure, err = admin.VerifyCertificate(file, protocol.KeyOf(s.erasureKey()))
	}
	if err == nil {
		erased.Email = email
		erased.Certificate, err = admin.Certify(s.erasureKey(), erased.Erasure)
	}
	return erased, err
}

// Erasures lists the erasures with their certificates, oldest first.
func (s *Store) Erasures(ctx context.Context, p Paging) (admin.Page[admin.Erased], error) {
	return listByID(s.reading(ctx), p, func(row scanner, e *admin.Erased) (id string, err error) {
		if err := row.Scan(&id, document{&e.Certificate}); err != nil {
			return id, err
		}
		return id, json.Unmarshal(e.Certificate.Statement, &e.Erasure)
	}, `SELECT id, certificate FROM erasures WHERE id > $1 ORDER BY id`)
}

// CopyCertificates puts those that this server's data folder lacks into it.
func (s *Store) CopyCertificates(ctx context.Context) error {
	dir, key := filepath.Join(s.dir, erasedDir), protocol.KeyOf(s.erasureKey())
	return s.reading(ctx).each(func(row scanner) error {
		var person string
		var file []byte
		if err := row.Scan(&person, &file); err != nil {
			return err
		}
		path := filepath.Join(dir, person+".json")
		if _, err := os.Stat(path); err == nil {
			return nil
		}
		if e, err := admin.VerifyCertificate(file, key); err != nil || e.Person != person {
			return fmt.Errorf("the database's certificate for %.40q is not one that this server signed", person)
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		return durable.WriteFile(path, append(file, '\n'), 0o600)
	}, `SELECT uid, certificate FROM erasures`)
}

// RepeatErasures erases everyone who has a certificate in the data folder and is
// in the database all the same, and returns how many that was.
func (s *Store) RepeatErasures(ctx context.Context) (repeated int, err error) {
	dir := filepath.Join(s.dir, erasedDir)
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, file := range files {
		if !strings.EqualFold(filepath.Ext(file.Name()), ".json") {
			continue
		}
		path := filepath.Join(dir, file.Name())
		if err := s.repeatErasure(ctx, path); err == nil {
			repeated++
		} else if !errors.Is(err, sql.ErrNoRows) {
			return repeated, fmt.Errorf("%s: %w", path, err)
		}
	}
	return repeated, nil
}

func (s *Store) repeatErasure(ctx context.Context, path string) error {
	file, err := input.Text(path, input.MaxSmall)
	if err != nil {
		return err
	}
	earlier, err := admin.VerifyCertificate(file, protocol.KeyOf(s.erasureKey()))
	if err != nil {
		return fmt.Errorf("%w; move it out of that folder", err)
	}
	var email string
	if err := s.reading(ctx).row(`SELECT email FROM people WHERE uid = $1`, earlier.Person).Scan(&email); err != nil {
		return err
	}
	e, err := s.planErasure(s.reading(ctx), email)
	if err == nil {
		e.repeated = true
		_, err = e.apply(ctx, "server")
	}
	return err
}
