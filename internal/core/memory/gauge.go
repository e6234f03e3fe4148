package memory

import "sync/atomic"

// Gauge follows the size of some reservations. It is safe for concurrent use.
type Gauge struct{ used, peak atomic.Int64 }

// Peak is the most that they have held.
func (g *Gauge) Peak() int64 { return g.peak.Load() }

func (g *Gauge) add(delta int64) {
	if g == nil {
		return
	}
	raise(&g.peak, g.used.Add(delta))
}

func raise(peak *atomic.Int64, to int64) {
	for old := peak.Load(); to > old && !peak.CompareAndSwap(old, to); {
		old = peak.Load()
	}
}

// Watched returns a view of the account for one operator, whose reservations also show on a gauge.
func (a *Account) Watched(gauge *Gauge) *Account {
	return &Account{budget: a.budget, whole: a.Reserve().account, part: gauge}
}
