package memory

import "sync/atomic"

// loan is the memory that caches hold. It is no part of what queries use, so it makes none of them wait or spill.
type loan struct {
	bytes    atomic.Int64
	giveBack []func()

	// peak is the most that queries and caches have held together.
	peak atomic.Int64
	// clock counts the queries that have begun.
	clock    atomic.Int64
	dropIdle []func(bytes, since int64)
}

// peakStep is how far the peak may be passed before idle entries are dropped, so that small queries drop none.
const peakStep = 32 << 20

// LendTo names the function by which a cache gives memory back until Spare is not negative. It is called before any query runs.
func (b *Budget) LendTo(giveBack func()) { b.loan.giveBack = append(b.loan.giveBack, giveBack) }

// LendUntilNeeded is for a cache that is cheap to fill again, and so no reason for the process to grow. When a query is about to
// set a new peak, drop frees up to that many bytes of entries that have not been read since the given Clock.
func (b *Budget) LendUntilNeeded(drop func(bytes, since int64)) {
	b.loan.dropIdle = append(b.loan.dropIdle, drop)
}

// Clock advances as each query begins.
func (b *Budget) Clock() int64 { return b.whole().loan.clock.Load() }

// Spare is how much more the caches may borrow. They get up to a quarter of the budget, and nothing that
// would make the whole crowded.
func (b *Budget) Spare() int64 {
	b = b.whole()
	return max(min(b.limit/4, b.limit/8*5-b.used.Load()), 0) - b.loan.bytes.Load()
}

// Borrow records a change in what a cache holds.
func (b *Budget) Borrow(bytes int64) {
	b = b.whole()
	raise(&b.loan.peak, b.loan.bytes.Add(bytes)+b.used.Load())
}

// Borrowed is what the caches hold now.
func (b *Budget) Borrowed() int64 { return b.whole().loan.bytes.Load() }

func (a *Account) recallLoan() {
	b := a.budget.whole()
	for _, giveBack := range b.loan.giveBack {
		if b.Spare() < 0 {
			giveBack()
		}
	}
	if excess := b.used.Load() + b.loan.bytes.Load() - b.loan.peak.Load(); excess > peakStep {
		for _, drop := range b.loan.dropIdle {
			drop(excess, a.began)
		}
		raise(&b.loan.peak, b.used.Load()+b.loan.bytes.Load())
	}
}
