package main

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies, in name order and all or none, the migrations that the database has not had.
func migrate(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)`); err != nil {
		return err
	}
	names, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	for _, name := range names {
		if err := apply(ctx, tx, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return tx.Commit()
}

func apply(ctx context.Context, tx *sql.Tx, name string) error {
	result, err := tx.ExecContext(ctx, `INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING`, name)
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); added == 0 {
		return err
	}
	statements, err := migrations.ReadFile(name)
	if err == nil {
		_, err = tx.ExecContext(ctx, string(statements))
	}
	return err
}
