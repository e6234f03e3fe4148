package upkeep

import (
	"time"

	"github.com/penstockdb/penstock/catalog"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/server/provider"
)

// RebuildOutdated starts to rebuild, one after another, the providers that another program's Go code or an earlier format
// computed. Queries read the tables meanwhile.
func (w *Workers) RebuildOutdated() {
	all := provider.All(w.sessions.Database.Committed())
	w.running.Go(func() {
		for _, r := range all {
			if release, ok := w.sessions.Providers.Claim(r.OID); ok {
				w.update(r.OID, r.Name)
				release()
			}
		}
	})
}

// FollowFiles starts a worker that brings a provider up to date with its files, unless it has one.
func (w *Workers) FollowFiles(oid catalog.OID, name string) {
	if release, ok := w.sessions.Providers.Claim(oid); ok {
		w.running.Go(func() {
			defer release()
			started := time.Now()
			if w.update(oid, name) {
				w.sleep(min(restShare*time.Since(started), longestRest))
			} else {
				w.sleep(retryDelay)
			}
		})
	}
}

// update reports whether it has succeeded. It tries again for as long as the provider is locked.
func (w *Workers) update(oid catalog.OID, name string) bool {
	for {
		isBuilt := false
		err := w.sessions.RunInternal(func(env provider.Env) (err error) {
			isBuilt, err = env.Update(oid)
			return err
		})
		switch {
		case err == nil && isBuilt:
			w.sessions.Log.Info().Str("provider", name).Msg("brought a provider up to date")
		case isBlocked(err):
			w.sleep(longestRest)
			continue
		case err != nil && !sqlerr.Is(err, sqlerr.AdminShutdown):
			w.sessions.Log.Error().Err(err).Str("provider", name).Msg("cannot bring a provider up to date")
		}
		return err == nil
	}
}
