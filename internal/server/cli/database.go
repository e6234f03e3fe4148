package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/penstockdb/penstock/internal/core/extension"
	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/server/engine"
	"github.com/penstockdb/penstock/internal/storage/source/filestore/objects"
)

// database is the flags of every command that opens one.
type database struct {
	config   engine.Config
	logLevel choice
}

func addDatabaseFlags(cmd *cobra.Command, extensions []extension.Extension, defaultData, defaultLevel string) *database {
	d := &database{
		config:   engine.Config{Extensions: extensions, Program: ownProgram(), TempQuota: engine.DefaultTempQuota},
		logLevel: choice{defaultLevel, []string{"debug", "info", "warn", "error"}},
	}
	d.config.Objects.CacheSize = objects.DefaultCacheSize
	flags := cmd.Flags()
	flags.StringVar(&d.config.DataDir, "data", defaultData, "the `folder` that keeps the database")
	flags.StringVar(&d.config.Collation, "collation", "", "how a new data folder orders text, by `name`, such as de-x-icu")
	flags.StringArrayVar(&d.config.Allow, "allow", nil, "a `folder` or URL whose files SQL may read and write; repeatable")
	flags.Var((*size)(&d.config.Memory), "memory", "what running queries may hold, such as 4GB (default 60% of the machine's)")
	flags.Var((*size)(&d.config.TempQuota), "temp-quota", "what queries that outgrow --memory may keep in temporary files")
	flags.Var((*size)(&d.config.Objects.CacheSize), "disk-cache", "what is kept on disk of the files that were read from URLs")
	flags.DurationVar(&d.config.Objects.MaxAge, "url-max-age", 0,
		"how long a listing or a file's version at a URL is used before it is checked again (default: in each statement)")
	flags.BoolVar(&d.config.Objects.InstanceRole, "instance-role", false, "ask the machine's metadata service for AWS credentials")
	flags.IntVar(&d.config.Threads, "threads", 0, "workers shared by all queries (default one for each core)")
	d.logLevel.addTo(cmd, "log-level", "the least that is logged")
	// Marking fails only for a flag that does not exist.
	_ = cmd.MarkFlagDirname("data")
	_ = cmd.MarkFlagDirname("allow")
	return d
}

// use opens the database with the given files as tables, runs work, and closes it.
func (d *database) use(cmd *cobra.Command, paths []string, work func(*engine.Engine) error) error {
	if d.config.Threads < 0 || d.config.Threads > 1024 {
		return errors.New("--threads must be from 1 to 1024")
	}
	d.config.Paths, d.config.Secrets = paths, secretsFromEnvironment()
	d.config.OnlyTemporary = d.config.DataDir == ""
	d.config.Log = newLogger(cmd.ErrOrStderr(), d.logLevel.value)
	if d.config.Memory == 0 {
		d.config.Memory = memory.DefaultLimit()
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	collector := tuneCollector(ctx, d.config.Memory)
	engine, err := engine.Open(d.config)
	if err != nil {
		return err
	}
	collector.budget.Store(engine.Budget)
	if d.config.DataDir != "" {
		// A server that was killed has left its address, where anything may listen by now.
		_ = os.Remove(filepath.Join(d.config.DataDir, addressFile))
	}
	if err := work(engine); err != nil {
		if closeErr := engine.Close(); closeErr != nil {
			return errors.Join(err, closeErr)
		}
		return err
	}
	return engine.Close()
}

func secretsFromEnvironment() map[string][]byte {
	secrets := map[string][]byte{}
	for _, entry := range os.Environ() {
		variable, value, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(variable, "PENSTOCK_SECRET_"); ok && value != "" {
			secrets[strings.ToLower(name)] = []byte(value)
		}
	}
	return secrets
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// newLogger writes for people to a terminal, and JSON lines to anything else.
func newLogger(w io.Writer, level string) zerolog.Logger {
	if isTerminal(w) {
		w = zerolog.ConsoleWriter{Out: w, TimeFormat: time.TimeOnly}
	}
	parsed, _ := zerolog.ParseLevel(level) // the flag takes only its choices
	return zerolog.New(zerolog.SyncWriter(w)).Level(parsed).With().Timestamp().Logger()
}
