package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// flights is 3M US flights (Bureau of Transportation Statistics) and the airports (Data.gov), from the
// npm package vega-datasets. Its queries are those of -sql.
func (b *bench) flights(ctx context.Context) (dataset, error) {
	if b.sqlFile == "" {
		return dataset{}, errors.New("give -sql, a file of queries over flights and airports")
	}
	data, err := b.dataset("flights", func(dir string) error {
		const archive, flights, airports = "vega-datasets-3.2.1.tgz", "package/data/flights-3m.parquet", "package/data/airports.csv"
		for _, step := range [][]string{
			{"npm", "pack", "--silent", "vega-datasets@3.2.1"},
			{"tar", "-xzf", archive, flights, airports},
			{"mv", flights, filepath.Join(tablesFolder, "flights.parquet")},
			{"mv", airports, tablesFolder},
			{"rm", "-r", archive, "package"},
		} {
			command := exec.CommandContext(ctx, step[0], step[1:]...)
			command.Dir, command.Stderr = dir, os.Stderr
			if err := command.Run(); err != nil {
				return err
			}
		}
		return nil
	})
	data.queries = b.sqlFile
	return data, err
}

func flightsSuite(ctx context.Context, b *bench) error {
	data, err := b.flights(ctx)
	if err != nil {
		return err
	}
	return b.raceDuckDB(ctx, data)
}
