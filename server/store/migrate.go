package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"

	"github.com/pressly/goose/v3"
)

// A released migration is never edited; a change is a new file.
//
//go:embed schema/*.sql
var schema embed.FS

// script is one version of the schema, as a change to the one before.
type script struct {
	version int64
	sql     string
}

func (d dialect) migrate(ctx context.Context) error {
	scripts, err := d.scripts()
	if err != nil {
		return err
	}
	var migrations []*goose.Migration
	for _, s := range scripts {
		up := func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, s.sql)
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(s.version, &goose.GoFunc{RunTx: up}, nil))
	}
	provider, err := goose.NewProvider(d.name, d.writers, nil,
		append(d.migrating, goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("opening the database: %w", err)
	}
	current, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	return checkSchema(current)
}

// checkSchema refuses a version from a later release.
func checkSchema(version int64) error {
	files, err := schema.ReadDir("schema")
	if err != nil {
		return err
	}
	known, err := goose.NumericComponent(files[len(files)-1].Name())
	if err == nil && version > known {
		return fmt.Errorf("the database has schema %d, and this release knows only %d; upgrade halofy-server",
			version, known)
	}
	return err
}

// scripts returns every version in this database's words, oldest first.
func (d dialect) scripts() (scripts []script, err error) {
	files, err := schema.ReadDir("schema")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		version, err := goose.NumericComponent(file.Name())
		if err != nil {
			return nil, err
		}
		text, err := schema.ReadFile("schema/" + file.Name())
		if err != nil {
			return nil, err
		}
		scripts = append(scripts, script{version, d.types.Replace(string(text))})
	}
	return scripts, nil
}
