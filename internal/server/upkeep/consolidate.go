package upkeep

import (
	"time"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/server/provider"
)

const (
	// Under a stream of commits, consolidation rests this many times as long as it works, up to longestRest.
	restShare   = 4
	longestRest = time.Second
	// retryDelay keeps each commit from starting a consolidation that fails again.
	retryDelay = 30 * time.Second
)

// Consolidate starts a worker for each of the providers that needs compaction and has no worker yet.
func (w *Workers) Consolidate(providers []catalog.OID) {
	for _, oid := range providers {
		if !provider.NeedsCompaction(w.sessions.Database.Committed(), oid) {
			continue
		}
		if release, ok := w.sessions.Providers.Claim(oid); ok {
			w.running.Go(func() {
				defer release()
				w.consolidate(oid)
			})
		}
	}
}

// consolidate works on a provider until it needs no more compaction.
func (w *Workers) consolidate(oid catalog.OID) {
	for again := true; again; {
		started := time.Now()
		err := w.sessions.RunInternal(func(env provider.Env) (err error) {
			again, err = env.Consolidate(oid)
			return err
		})
		switch {
		case sqlerr.Is(err, sqlerr.AdminShutdown):
			return
		case isBlocked(err):
			again = true
			w.sleep(longestRest)
		case err != nil:
			w.sessions.Log.Error().Err(err).Uint32("provider", oid).Msg("cannot consolidate a provider")
			w.sleep(retryDelay)
			return
		case again:
			w.sleep(min(restShare*time.Since(started), longestRest))
		}
	}
}
