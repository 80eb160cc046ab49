package store

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"strings"
	"time"
)

// instant reads a time column into a time.Time. Null is the zero time.
type instant struct{ into *time.Time }

func (i instant) Scan(column any) error {
	var nanoseconds sql.NullInt64
	err := nanoseconds.Scan(column)
	if nanoseconds.Valid {
		*i.into = timeOf(nanoseconds.Int64)
	}
	return err
}

func timeOf(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }

// document reads or writes a column that holds JSON.
type document struct{ value any }

func (d document) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String), d.value)
}

func (d document) Value() (driver.Value, error) {
	text, err := json.Marshal(d.value)
	return string(text), err
}

// newID returns an id for use outside the database. It starts with its kind.
func newID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()[:12]) }

// NewSecret returns 130 random bits, after a prefix that secret scanners can look for.
func NewSecret(kind string) string { return "halofy_" + kind + "_" + rand.Text() }

// digest returns the stored form of a secret, which may be pasted with space around it.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return sum[:]
}
