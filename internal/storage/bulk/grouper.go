package bulk

import (
	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// groupFormat is a format that is written a group of rows at a time.
type groupFormat interface {
	// newEncoder is first called with the first group, which may be empty.
	newEncoder(group *vector.Batch) (encoder, error)
	Close() error
}

// encoder takes one group after another. Encode may run beside that of other encoders. Flush writes
// what it made, and is called in the order of the groups.
type encoder interface {
	Encode(group *vector.Batch) error
	Flush() error
}

// grouper collects rows into groups, and has each encoded while the next ones are collected.
type grouper struct {
	format    groupFormat
	groupRows int
	memory    *memory.Reservation
	// slots are used in turn. The current one is collecting.
	slots    []slot
	current  int
	splitter vector.BatchSplitter
}

type slot struct {
	rows    *vector.Rows
	encoder encoder
	// done is not nil while the slot's group has not been flushed.
	done chan error
	// size is that of its largest group, since it keeps its memory.
	size int64
}

const (
	groupBytes = 64 << 20
	// A group is held as rows, as columns and encoded. All the groups together keep to a third of the budget.
	groupCopies, groupShare = 4, 12
	// leastGroupBytes is not given up for more threads.
	leastGroupBytes = 16 << 20
)

// affordable returns how many of the threads can each have a group.
func affordable(threads int, reserved *memory.Reservation) int {
	return int(max(min(int64(threads), reserved.Account().Limit()/groupShare/leastGroupBytes), 1))
}

func newGrouper(format groupFormat, columns []types.Field, groupRows, threads int, reserved *memory.Reservation) *grouper {
	slots := threads
	if threads > 1 {
		// One more collects rows while every thread encodes.
		slots++
	}
	g := &grouper{format: format, groupRows: groupRows, memory: reserved, slots: make([]slot, slots)}
	var kinds []types.Type
	for _, c := range columns {
		kinds = append(kinds, c.Type)
	}
	for i := range g.slots {
		g.slots[i].rows = vector.NewRows(kinds)
	}
	return g
}

func (g *grouper) Write(b *vector.Batch) error { return g.splitter.Each(b, g.add) }

func (g *grouper) add(b *vector.Batch) error {
	s := &g.slots[g.current]
	s.rows.Append(b)
	size := s.rows.Filled()
	if size > s.size {
		if err := g.memory.Resize(g.memory.Bytes() + groupCopies*(size-s.size)); err != nil {
			return err
		}
		s.size = size
	}
	if s.rows.Len < g.groupRows && size < min(groupBytes, g.memory.Account().Limit()/groupShare/int64(len(g.slots))) {
		return nil
	}
	return g.advance()
}

// advance starts encoding the current group, and frees the next slot.
func (g *grouper) advance() (err error) {
	s := &g.slots[g.current]
	group := s.rows.Batch()
	if s.encoder == nil && (group.Len > 0 || g.current == 0) {
		if s.encoder, err = g.format.newEncoder(group); err != nil {
			return err
		}
	}
	if group.Len > 0 {
		s.done = make(chan error, 1)
		if len(g.slots) == 1 {
			s.encode(group)
		} else {
			go s.encode(group)
		}
	}
	g.current = (g.current + 1) % len(g.slots)
	return g.slots[g.current].flush()
}

func (s *slot) encode(group *vector.Batch) {
	var err error
	defer func() { s.done <- err }()
	defer sqlerr.Recover(&err)
	sqlerr.CatchFaults()
	err = s.encoder.Encode(group)
}

func (s *slot) flush() error {
	if s.done == nil {
		return nil
	}
	if err := <-s.done; err != nil {
		return err
	}
	err := s.encoder.Flush()
	s.done = nil
	s.rows.Clear()
	return err
}

func (g *grouper) Close() error {
	for range g.slots {
		if err := g.advance(); err != nil {
			return err
		}
	}
	return g.format.Close()
}
