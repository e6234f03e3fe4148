package session

import (
	"context"

	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/vector"
)

// stream turns a plan that pushes its rows into one that is pulled. The plan runs in a goroutine of its
// own, and waits inside emit while its batch is in use.
type stream struct {
	run     func(emit func(*vector.Batch) error) error
	batches chan *vector.Batch
	resume  chan struct{}
	// err is set before batches is closed.
	err error
}

// next returns a batch that is valid until the next call, or nil at the end. It is not called after that.
func (s *stream) next() (*vector.Batch, error) {
	if s.batches == nil {
		s.batches, s.resume = make(chan *vector.Batch), make(chan struct{})
		go s.produce()
	} else {
		s.resume <- struct{}{}
	}
	if rows, ok := <-s.batches; ok {
		return rows, nil
	}
	return nil, s.err
}

func (s *stream) produce() {
	defer close(s.batches)
	defer sqlerr.Recover(&s.err)
	s.err = s.run(func(rows *vector.Batch) error {
		s.batches <- rows
		if _, ok := <-s.resume; !ok {
			return context.Canceled
		}
		return nil
	})
}

// close waits for a plan whose context has been cancelled.
func (s *stream) close() {
	if s.batches != nil {
		close(s.resume)
		for range s.batches {
		}
	}
}
