package dialect

import "context"

// DropCache gives back the pages that SQLite's writer keeps. Their allowance is sized for a large fleet,
// which reads them again in milliseconds. A small one would fill it over hours, with pages that it wrote once.
func (d *Dialect) DropCache(ctx context.Context) error {
	if d.Postgres() {
		return nil
	}
	_, err := d.Writers.ExecContext(ctx, `PRAGMA shrink_memory`)
	return err
}
