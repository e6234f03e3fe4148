package flow

// Pool bounds how many workers run at once, over all queries. A query's own goroutine works whether or
// not it gets a slot, so no query waits behind another; further workers join only on a free slot.
type Pool struct{ slots chan struct{} }

// NewPool returns a pool with a slot for each of size cores.
func NewPool(size int) *Pool { return &Pool{make(chan struct{}, size)} }

// Size is the number of slots.
func (p *Pool) Size() int { return cap(p.slots) }

func (p *Pool) tryAcquire() bool {
	select {
	case p.slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// acquire waits for a slot, unless giveUp is closed first.
func (p *Pool) acquire(giveUp <-chan struct{}) bool {
	select {
	case p.slots <- struct{}{}:
		return true
	case <-giveUp:
		return false
	}
}

func (p *Pool) release() { <-p.slots }
