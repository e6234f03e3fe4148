package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// raceDuckDB runs a dataset's own queries on both engines.
func (b *bench) raceDuckDB(ctx context.Context, data dataset) error {
	queries, err := b.readQueries(data.queries)
	if err != nil {
		return err
	}
	return b.raceDuckDBOn(ctx, data, queries)
}

func (b *bench) raceDuckDBOn(ctx context.Context, data dataset, queries []query) error {
	penstock, err := b.serveDataset(ctx, "penstock", data)
	if err != nil {
		return err
	}
	defer penstock.stop()
	if b.profile != "" {
		return b.writeProfile(ctx, penstock, queries)
	}
	db, err := b.openDuckDBOn(ctx, data, penstock.dir)
	if err != nil {
		return err
	}
	defer db.Close()
	return b.race(ctx, queries, penstock.contender(), duckDB(db))
}

// workFolder gives a folder for the engines' own files, on the cache's disk.
func (b *bench) workFolder(name string) (dir string, remove func(), err error) {
	if b.keep && !b.fromFiles {
		dir = filepath.Join(b.cache, name+".loaded")
		return dir, func() {}, os.MkdirAll(dir, 0o755)
	}
	dir, err = os.MkdirTemp(b.cache, name+".work")
	return dir, func() { _ = os.RemoveAll(dir) }, err
}

// load makes a table of each of the dataset's files that has none yet.
func (d dataset) load(ctx context.Context, run func(context.Context, string) (answer, error), create string) error {
	files, err := d.files()
	if err != nil {
		return err
	}
	for _, file := range files {
		if _, err := run(ctx, fmt.Sprintf("%s %s AS SELECT * FROM %s", create, quoteName(file.table), file.reader())); err != nil {
			return fmt.Errorf("loading %s: %w", file.table, err)
		}
	}
	return nil
}

// serveDataset is servePenstockOn in a work folder that goes when the server stops.
func (b *bench) serveDataset(ctx context.Context, program string, data dataset) (*server, error) {
	dir, remove, err := b.workFolder(data.name)
	if err != nil {
		return nil, err
	}
	s, err := b.servePenstockOn(ctx, program, data, dir)
	if err != nil {
		remove()
		return nil, err
	}
	s.dir, s.removeDir = dir, remove
	return s, nil
}

// servePenstockOn starts a server that has the dataset's tables. One that loaded them is restarted, so
// that the memory of loading does not count.
func (b *bench) servePenstockOn(ctx context.Context, program string, data dataset, dir string) (*server, error) {
	dir = filepath.Join(dir, "penstock")
	if b.fromFiles {
		return b.serve(ctx, program, dir, data.tables)
	}
	loader, err := b.serve(ctx, program, dir, "--allow", data.tables)
	if err != nil {
		return nil, err
	}
	err = data.load(ctx, loader.query, "CREATE TABLE IF NOT EXISTS")
	loader.stop()
	if err != nil {
		return nil, err
	}
	return b.serve(ctx, program, dir)
}

// openDuckDBOn opens a database file that has the dataset's tables, afresh for the same reason.
func (b *bench) openDuckDBOn(ctx context.Context, data dataset, dir string) (*sql.DB, error) {
	file := filepath.Join(dir, "tables.duckdb")
	loader, err := openDuckDB(file, b.threads)
	if err != nil {
		return nil, err
	}
	create := "CREATE TABLE IF NOT EXISTS"
	if b.fromFiles {
		create = "CREATE VIEW"
	}
	if err := errors.Join(data.load(ctx, duckDB(loader).query, create), loader.Close()); err != nil {
		return nil, err
	}
	return openDuckDB(file, b.threads)
}

func filesSuite(ctx context.Context, b *bench) error {
	if b.sqlFile == "" || b.folder == "" {
		return errors.New("give -sql and -folder")
	}
	folder, err := filepath.Abs(b.folder)
	if err != nil {
		return err
	}
	return b.raceDuckDB(ctx, dataset{filepath.Base(folder), folder, b.sqlFile})
}
