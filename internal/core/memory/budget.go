// Package memory accounts for the large allocations of queries against the server's limit.
package memory

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
)

// Budget is the memory that all queries share. It is safe for concurrent use.
type Budget struct {
	// parent is the budget that this one is a part of, or nil. Only the whole has a queue and a loan.
	parent *Budget
	limit  int64
	used   atomic.Int64
	queue  queue
	loan   loan
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Part returns a budget that draws on b, up to a limit of its own.
func (b *Budget) Part(limit int64) *Budget {
	return &Budget{parent: b.whole(), limit: min(limit, b.limit)}
}

func (b *Budget) whole() *Budget {
	if b.parent != nil {
		return b.parent
	}
	return b
}

// add records a change, unless that takes a budget over its limit, or the whole over its limit and an overdraft. It returns
// that budget.
func (b *Budget) add(delta, overdraft int64) (spent *Budget) {
	switch used := b.used.Add(delta); {
	case b.parent == nil && delta > 0 && used-overdraft > b.limit, b.parent != nil && delta > 0 && used > b.limit:
		spent = b
	case b.parent != nil:
		spent = b.parent.add(delta, overdraft)
	}
	if spent != nil {
		b.used.Add(-delta)
	}
	return spent
}

// overdraft is how far a request may take the whole past its limit. The large queries of others must not fail those of a role
// that holds little, nor small work that cannot wait: a commit's, or that of the query for which all the queue is waiting.
func (a *Account) overdraft(delta int64) int64 {
	switch limit := a.budget.whole().limit; {
	case a.budget.holdsLittle(delta):
		return limit / 8
	case (a.owner == nil || a.inLine.Load()) && a.used.Load()+delta <= limit/modestShare:
		return limit / modestShare
	}
	return 0
}

// holdsLittle reports whether b is a part that would still be a small one with delta more.
func (b *Budget) holdsLittle(delta int64) bool {
	return b.parent != nil && b.used.Load()+delta <= b.parent.limit/modestShare/2
}

func (b *Budget) errSpent() error {
	err := sqlerr.New(sqlerr.OutOfMemory, "out of memory")
	if b.parent != nil {
		return err.WithDetail("The queries of this role need more than its limit of %d MB.", b.limit>>20).
			WithHint("Raise the role's penstock.memory_limit, or start the server with a larger --memory.")
	}
	return err.WithDetail("Running queries need more than the limit of %d MB.", b.limit>>20).
		WithHint("Start the server with a larger --memory.")
}

// Limit is the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used is what running queries hold now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Open starts the account of one query.
func (b *Budget) Open() *Account { return &Account{budget: b, began: b.Clock()} }

// Reserve returns an empty reservation that belongs to no query, and so never queues. A nil budget has no limit.
func (b *Budget) Reserve() Reservation {
	if b == nil {
		b = NewBudget(math.MaxInt64)
	}
	return b.Open().Reserve()
}

// Account is one query's share of a Budget. It is safe for concurrent use.
type Account struct {
	budget *Budget
	Gauge
	// whole and part are set for the view that Watched returns.
	whole *Account
	part  *Gauge
	// began is the budget's Clock when the account was opened.
	began int64

	// owner is nil for an account that never queues.
	owner             Owner
	ctx               context.Context
	inLine, impatient atomic.Bool
}

// Limit is the size of the whole budget.
func (a *Account) Limit() int64 { return a.budget.limit }

// Room is the size that one piece of a large job should keep to, leaving enough for the operators around it.
func (a *Account) Room() int64 {
	b, whole := a.budget, a.budget.whole()
	return max(min(b.limit-b.Used(), whole.limit-whole.Used()), b.limit/8) / 3
}

// Used is what the account holds now.
func (a *Account) Used() int64 { return a.used.Load() }

// Close gives back whatever the query still holds.
func (a *Account) Close() {
	a.budget.add(-a.used.Swap(0), 0)
	a.budget.whole().queue.leave(a)
}

// Reserve returns an empty reservation, for one data structure to keep up to date.
func (a *Account) Reserve() Reservation {
	return Reservation{account: cmp.Or(a.whole, a), part: a.part}
}

// Reservation is the size of one data structure. It belongs to one goroutine at a time.
type Reservation struct {
	account *Account
	part    *Gauge
	bytes   int64
}

// Bytes is the size last reserved.
func (r *Reservation) Bytes() int64 { return r.bytes }

// Account is the account that the reservation draws on.
func (r *Reservation) Account() *Account { return r.account }

// Resize records a new size. It may wait for earlier queries to end. It fails with 53200, and changes
// nothing, when the budget is spent.
func (r *Reservation) Resize(bytes int64) error {
	delta := bytes - r.bytes
	if delta == 0 {
		return nil
	}
	a := r.account
	if delta > 0 {
		if err := a.awaitTurn(delta); err != nil {
			return err
		}
	}
	if spent := a.budget.add(delta, a.overdraft(delta)); spent != nil {
		if err := a.awaitRoom(delta, spent); err != nil {
			return err
		}
	}
	a.recallLoan()
	r.bytes = bytes
	a.add(delta)
	r.part.add(delta)
	return nil
}

// Grow is Resize to that much more.
func (r *Reservation) Grow(bytes int64) error { return r.Resize(r.bytes + bytes) }

// GrowIfPlentiful is Grow for memory that only saves time. It declines once an eighth of the budget is taken.
func (r *Reservation) GrowIfPlentiful(bytes int64) bool {
	b := r.account.budget
	return b.whole().Used()+bytes <= b.limit/8 && r.Grow(bytes) == nil
}

// ShouldSpill reports whether a structure should move to disk instead of growing to the given size: memory is getting short,
// and the structure is large enough for spilling it to help.
func (r *Reservation) ShouldSpill(bytes int64) bool {
	for b := r.account.budget; b != nil; b = b.parent {
		if b.used.Load()+bytes-r.bytes > b.limit/8*5 && bytes > b.limit/64 {
			return true
		}
	}
	return false
}

// Release gives the reservation back.
func (r *Reservation) Release() {
	if r.bytes == 0 {
		return
	}
	r.account.add(-r.bytes)
	r.part.add(-r.bytes)
	r.account.budget.add(-r.bytes, 0)
	r.bytes = 0
}
