package encoding

import (
	"container/list"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/penstockdb/penstock/internal/core/memory"
)

// Cache keeps the strings of compressed chunks decoded, in the memory that queries leave spare, so that a column in use is
// read as fast as one that was never compressed. It is safe for concurrent use, and a nil Cache keeps nothing.
//
// A chunk is decoded for the cache once scans have decoded as many rows of it as it has, so the first scan does no more
// work, and the cache at most doubles that of any later one. Decoding again is cheap, so a query that would make the process
// grow first takes the memory of the entries that it has not read.
type Cache struct {
	budget *memory.Budget

	mu sync.Mutex
	// held lists the entries that have strings, the oldest first.
	held list.List
}

// cacheSlot is a chunk's place in the cache.
type cacheSlot struct {
	// decoded counts the rows that were decoded since the chunk last asked to be cached.
	decoded atomic.Int64
	entry   atomic.Pointer[cacheEntry]
}

type cacheEntry struct {
	plain atomic.Pointer[texts]
	// used says that it was read since the cache last looked for one to evict.
	used atomic.Bool
	// lastRead is the budget's Clock when it was last read.
	lastRead atomic.Int64
	// The cache's lock guards the rest.
	size  int64
	place *list.Element
}

// expandable is strings that take work to decode.
type expandable interface {
	expandedSize() (rows, bytes int)
	expanded() *texts
}

// NewCache returns an empty cache.
func NewCache(budget *memory.Budget) *Cache {
	c := &Cache{budget: budget}
	budget.LendTo(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for budget.Spare() < 0 && c.held.Len() > 0 {
			c.evict(c.held.Front().Value.(*cacheEntry))
		}
	})
	budget.LendUntilNeeded(c.dropIdle)
	return c
}

func (c *Cache) dropIdle(bytes, since int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for place := c.held.Front(); place != nil && bytes > 0; {
		entry := place.Value.(*cacheEntry)
		place = place.Next()
		if entry.lastRead.Load() < since {
			bytes -= entry.size
			c.evict(entry)
		}
	}
}

// touch writes only what has changed, since all workers read an entry's cache line.
func (c *Cache) touch(entry *cacheEntry) {
	if now := c.budget.Clock(); !entry.used.Load() || entry.lastRead.Load() != now {
		entry.used.Store(true)
		entry.lastRead.Store(now)
	}
}

// get returns the decoded strings, or nil if the caller is to decode some rows itself.
func (c *Cache) get(slot *cacheSlot, wanted int, of expandable) *texts {
	if c == nil {
		return nil
	}
	entry := slot.entry.Load()
	if entry != nil {
		if plain := entry.plain.Load(); plain != nil {
			c.touch(entry)
			return plain
		}
	}
	rows, bytes := of.expandedSize()
	decoded := slot.decoded.Add(int64(wanted))
	if decoded <= int64(rows) || !slot.decoded.CompareAndSwap(decoded, 0) {
		return nil
	}
	if entry == nil {
		entry = &cacheEntry{size: int64(bytes)}
		if !slot.entry.CompareAndSwap(nil, entry) {
			return nil
		}
		runtime.AddCleanup(slot, c.forget, entry)
	}
	if !c.admit(entry) {
		return nil
	}
	plain := of.expanded()
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry.place != nil {
		entry.plain.Store(plain)
	}
	return plain
}

// admit makes room for an entry, unless that would evict one that is in use.
func (c *Cache) admit(entry *cacheEntry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry.place != nil {
		return false
	}
	for c.budget.Spare() < entry.size {
		if c.held.Len() == 0 {
			return false
		}
		oldest := c.held.Front().Value.(*cacheEntry)
		if oldest.used.Swap(false) {
			c.held.MoveToBack(oldest.place)
			return false
		}
		c.evict(oldest)
	}
	c.touch(entry)
	entry.place = c.held.PushBack(entry)
	c.budget.Borrow(entry.size)
	return true
}

func (c *Cache) evict(entry *cacheEntry) {
	c.held.Remove(entry.place)
	c.budget.Borrow(-entry.size)
	entry.place = nil
	entry.plain.Store(nil)
}

// forget drops the entry of a chunk that is gone.
func (c *Cache) forget(entry *cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry.place != nil {
		c.evict(entry)
	}
}
