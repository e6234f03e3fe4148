// Package upkeep runs the server's background work on aggregate providers. Each step is a transaction of an internal
// session, so it takes locks and shows in pg_stat_activity as a client's would.
package upkeep

import (
	"sync"
	"time"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/server/session"
)

// Workers are the background goroutines of one engine.
type Workers struct {
	sessions *session.Manager
	stopping chan struct{}
	running  sync.WaitGroup
}

// New starts no work yet.
func New(sessions *session.Manager) *Workers {
	return &Workers{sessions: sessions, stopping: make(chan struct{})}
}

// Stop waits for the workers to end. The sessions must have been closed, which cancels the steps in progress.
func (w *Workers) Stop() {
	close(w.stopping)
	w.running.Wait()
}

// sleep returns early when the workers are stopped.
func (w *Workers) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-w.stopping:
	}
}

// isBlocked reports whether a step has only given way to a client's locks, and is worth trying again.
func isBlocked(err error) bool {
	return sqlerr.Is(err, sqlerr.LockNotAvailable) || sqlerr.Is(err, sqlerr.DeadlockDetected)
}
