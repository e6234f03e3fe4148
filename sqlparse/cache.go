package sqlparse

import "sync"

const (
	// generationBytes bounds the text in each of the cache's two generations. Trees take about fifty times that.
	generationBytes = 256 << 10
	maxCachedLength = generationBytes / 8
	entryOverhead   = 16
)

// Cache remembers the trees of recent texts. When the young generation is full the old one is dropped,
// so a text stays for as long as it is used. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu         sync.Mutex
	young, old map[string][]Statement
	youngBytes int
}

// Parse is the package's Parse, from the cache where it can be.
func (c *Cache) Parse(sql string) ([]Statement, error) {
	if len(sql) > maxCachedLength {
		return Parse(sql)
	}
	c.mu.Lock()
	statements, isYoung := c.young[sql]
	if isYoung {
		c.mu.Unlock()
		return statements, nil
	}
	statements, isOld := c.old[sql]
	c.mu.Unlock()
	if !isOld {
		var err error
		if statements, err = Parse(sql); err != nil {
			return nil, err
		}
	}
	c.add(sql, statements)
	return statements, nil
}

func (c *Cache) add(sql string, statements []Statement) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.youngBytes > generationBytes {
		c.young, c.old, c.youngBytes = map[string][]Statement{}, c.young, 0
	}
	c.young[sql] = statements
	c.youngBytes += len(sql) + entryOverhead
}
