package memory

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Owner is the session that an account's query belongs to.
type Owner interface {
	// IsStalled reports whether the owner is waiting for its client or for a lock, and so may hold its memory indefinitely.
	IsStalled() bool
	// NoteWaiting is told 1 when one of its workers starts to wait for memory, and -1 when that is over.
	NoteWaiting(change int32)
}

const (
	// A query that holds under this share of the budget never queues.
	smallShare  = 256
	modestShare = 16
	// A waiting query polls, since nothing signals it when another query stalls.
	pollInterval = 10 * time.Millisecond
	// maxWait breaks a deadlock that the queue cannot see, as when a Go operator in the first query waits for a later one.
	maxWait = 5 * time.Minute
	// maxWaitForRoom is for memory that no running query holds, and that may never come back.
	maxWaitForRoom = 5 * time.Second
)

// queue orders the large queries by when they became large. Once half the budget is taken, only the first may grow. It then
// has room to finish, where all of them growing together would run out.
type queue struct {
	mu      sync.Mutex
	line    []*Account
	waiting int
}

// OpenInTurn is Open for a query that queues for memory behind others, until ctx ends. The accounts of one
// owner do not wait for each other.
func (b *Budget) OpenInTurn(ctx context.Context, owner Owner) *Account {
	return &Account{budget: b, ctx: ctx, owner: owner, began: b.whole().loan.clock.Add(1)}
}

// Waiting is the number of workers that wait for memory.
func (b *Budget) Waiting() int {
	b.queue.mu.Lock()
	defer b.queue.mu.Unlock()
	return b.queue.waiting
}

// awaitTurn returns when the account may grow by delta.
func (a *Account) awaitTurn(delta int64) error {
	b, whole, q := a.budget, a.budget.whole(), &a.budget.whole().queue
	if a.owner == nil || a.used.Load()+delta <= b.limit/smallShare {
		return nil
	}
	if !a.inLine.Load() && !a.inLine.Swap(true) {
		q.locked(func() { q.line = append(q.line, a) })
	}
	hasTurnIn := func(b *Budget) bool { return b.used.Load()+delta <= b.limit/2 || q.isFirst(a, b) }
	// A part that holds little does not queue behind the queries of others while there is room.
	isModest := func() bool {
		return b.holdsLittle(delta) ||
			b != whole && b.used.Load()+delta <= whole.limit/modestShare && whole.used.Load()+delta <= whole.limit/8*7
	}
	mayGrow := func() bool { return hasTurnIn(b) && (isModest() || hasTurnIn(whole)) || a.impatient.Load() }
	if mayGrow() {
		return nil
	}
	defer a.noteWaiting()()
	for start := time.Now(); !mayGrow(); {
		select {
		case <-a.ctx.Done():
			return context.Cause(a.ctx)
		case <-time.After(pollInterval):
			a.impatient.CompareAndSwap(false, time.Since(start) > maxWait)
		}
	}
	return nil
}

// awaitRoom adds delta to a budget that is spent, once others have given enough back. Only a query that needs little waits: a
// large one has had its turn.
func (a *Account) awaitRoom(delta int64, spent *Budget) error {
	if a.owner == nil || a.used.Load()+delta > spent.limit/modestShare {
		return spent.errSpent()
	}
	defer a.noteWaiting()()
	for start := time.Now(); spent != nil; spent = a.budget.add(delta, a.overdraft(delta)) {
		// A large query that is at work will give its memory back, however long that takes.
		if waited := time.Since(start); waited > maxWait || waited > maxWaitForRoom && spent.whole().queue.isFirst(a, spent) {
			return spent.errSpent()
		}
		select {
		case <-a.ctx.Done():
			return context.Cause(a.ctx)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// noteWaiting counts a worker as waiting until the result is called.
func (a *Account) noteWaiting() (done func()) {
	q := &a.budget.whole().queue
	a.owner.NoteWaiting(1)
	q.locked(func() { q.waiting++ })
	return func() {
		q.locked(func() { q.waiting-- })
		a.owner.NoteWaiting(-1)
	}
}

func (q *queue) locked(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
}

// isFirst reports whether all who came before the account, and draw on a budget, are stalled.
func (q *queue) isFirst(a *Account, within *Budget) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.line, func(other *Account) bool {
		return other.owner == a.owner || (within.parent == nil || other.budget == within) && !other.owner.IsStalled()
	})
	return i < 0 || q.line[i].owner == a.owner
}

func (q *queue) leave(a *Account) {
	if a.inLine.Swap(false) {
		q.locked(func() { q.line = slices.DeleteFunc(q.line, func(other *Account) bool { return other == a }) })
	}
}
