package files

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/penstockdb/penstock/internal/source"
	"github.com/penstockdb/penstock/internal/source/sandbox"
	"github.com/penstockdb/penstock/internal/sqlerr"
)

// cache keeps what was learned by opening files, such as footers and column types, while they do not
// change. It keeps no rows.
type cache struct {
	mu      sync.Mutex
	entries map[string]*entry
	clock   int64
}

// entry does not change once it is in the cache, but for lastUse.
type entry struct {
	files   map[string]openedFile
	table   source.Table
	lastUse int64
}

type openedFile struct {
	*sandbox.File
	opened any
}

const (
	maxEntries = 256
	// settleTime is longer than a tick of a file system's clock. A younger file could change again and
	// keep its modification time, so nothing is kept of it.
	settleTime = 2 * time.Second
)

// table returns what combine makes of the opened files, opening only those that are new or have changed.
func (c *cache) table(ctx context.Context, key string, files []*sandbox.File,
	open func(context.Context, source.Blob) (any, error), combine func(opened []any) (source.Table, error),
) (source.Table, error) {
	old := c.get(key)
	isKnown := func(f *sandbox.File) bool { return old.files[f.Name].File != nil && old.files[f.Name].Same(f) }
	if old.table != nil && len(old.files) == len(files) && !slices.ContainsFunc(files, func(f *sandbox.File) bool { return !isKnown(f) }) {
		return old.table, nil
	}
	opened, errs, settled := make([]any, len(files)), make([]error, len(files)), make([]bool, len(files))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		if settled[i] = f.Age().Abs() > settleTime; isKnown(f) {
			opened[i] = old.files[f.Name].opened
		} else if failed.Err() == nil {
			group.Go(func() error {
				func() {
					defer sqlerr.Recover(&errs[i])
					opened[i], errs[i] = open(ctx, f.Blob())
				}()
				return errs[i]
			})
		}
	}
	if group.Wait() != nil {
		return nil, errs[slices.IndexFunc(errs, func(err error) bool { return err != nil })]
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	table, err := combine(opened)
	fresh := &entry{files: map[string]openedFile{}}
	for i, f := range files {
		if settled[i] {
			fresh.files[f.Name] = openedFile{f, opened[i]}
		}
	}
	if len(fresh.files) == len(files) && err == nil {
		fresh.table = table
	}
	c.put(key, fresh)
	return table, err
}

func (c *cache) get(key string) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		return &entry{}
	}
	c.clock++
	e.lastUse = c.clock
	return e
}

func (c *cache) put(key string, e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]*entry{}
	}
	c.clock++
	c.entries[key], e.lastUse = e, c.clock
	if len(c.entries) > maxEntries {
		oldest := key
		for k, other := range c.entries {
			if other.lastUse < c.entries[oldest].lastUse {
				oldest = k
			}
		}
		delete(c.entries, oldest)
	}
}
