package wire

import (
	"context"
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	freeFailures = 3
	firstDelay   = 100 * time.Millisecond
	maxDelay     = 5 * time.Second
	forgetAfter  = 15 * time.Minute
	maxSuspects  = 4096
)

// suspect is who is trying to log in. One client's guesses slow nobody at another address.
type suspect struct {
	address netip.Addr
	user    string
}

// throttle spaces out the logins of a suspect who keeps failing. The wait comes before the verdict and
// is shared between connections, so neither hanging up nor guessing in parallel avoids it.
type throttle struct {
	mu       sync.Mutex
	suspects map[suspect]*failures
}

type failures struct {
	count int
	// lastTurn is the time given to the latest attempt.
	lastTurn time.Time
}

func (t *throttle) wait(ctx context.Context, who suspect) error {
	delay := t.takeTurn(who, time.Now())
	if delay <= 0 {
		return nil
	}
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *throttle) takeTurn(who suspect, now time.Time) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.suspects[who]
	if f == nil || now.Sub(f.lastTurn) > forgetAfter {
		delete(t.suspects, who)
		return 0
	}
	turn := now
	if f.count >= freeFailures {
		if next := f.lastTurn.Add(min(firstDelay<<min(f.count-freeFailures, 16), maxDelay)); next.After(now) {
			turn = next
		}
	}
	// An attempt that will time out first holds no place, or a burst would lock the role out for long after.
	if turn.Sub(now) < DefaultLoginTimeout {
		f.lastTurn = turn
	}
	return turn.Sub(now)
}

func (t *throttle) record(who suspect, succeeded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if succeeded {
		delete(t.suspects, who)
		return
	}
	if t.suspects[who] == nil {
		t.makeRoom()
		t.suspects[who] = &failures{lastTurn: time.Now()}
	}
	t.suspects[who].count++
}

// makeRoom forgets those who failed least.
func (t *throttle) makeRoom() {
	if t.suspects == nil {
		t.suspects = map[suspect]*failures{}
	}
	for count := 1; len(t.suspects) >= maxSuspects; count *= 2 {
		maps.DeleteFunc(t.suspects, func(_ suspect, f *failures) bool { return f.count <= count })
	}
}
