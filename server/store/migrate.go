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

func (d dialect) migrate(ctx context.Context) error {
	migrations, err := d.migrations()
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(d.name, d.writers, nil,
		append(d.migrating, goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("opening the database: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err == nil && current > known {
		return fmt.Errorf("the database has schema %d, and this release knows only %d; upgrade halofy-server",
			current, known)
	}
	return err
}

func (d dialect) migrations() ([]*goose.Migration, error) {
	files, err := schema.ReadDir("schema")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, file := range files {
		version, err := goose.NumericComponent(file.Name())
		if err != nil {
			return nil, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error {
			script, err := schema.ReadFile("schema/" + file.Name())
			if err == nil {
				_, err = tx.ExecContext(ctx, d.types.Replace(string(script)))
			}
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	return migrations, nil
}
