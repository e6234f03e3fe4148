package custom

import (
	"errors"

	"github.com/penstockdb/penstock/internal/extension"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/vector"
	"github.com/penstockdb/penstock/physical/flow"
)

// table runs a table operator or a source, which starts a pipeline of one morsel and pulls its inputs.
func (r *run) table(out flow.Sink) error {
	var in extension.Input
	for i := range r.In {
		s := &stream{r: r, input: i}
		defer s.stop()
		in.Streams = append(in.Streams, s.next)
	}
	return r.q.Pipeline(1, out, func(next flow.Consumer) flow.Producer {
		return func(int) error { return r.userCode()(in, r.newOutput(next).emit) }
	})
}

// stream turns an input that pushes into one that is pulled. The input runs on a goroutine of its own, and
// waits there for as long as user code has its batch.
type stream struct {
	r     *run
	input int

	batches chan *vector.Batch
	// resume is closed to stop the input.
	resume chan struct{}
	// ended is set once batches is closed, and err before that.
	ended bool
	err   error
}

var errUnread = errors.New("the operator has left its input unread")

func (s *stream) next() (*vector.Batch, error) {
	switch {
	case s.ended:
		return nil, s.err
	case s.batches == nil:
		s.batches, s.resume = make(chan *vector.Batch), make(chan struct{})
		go s.produce()
	default:
		s.resume <- struct{}{}
	}
	b, ok := <-s.batches
	if s.ended = !ok; s.ended {
		return nil, s.err
	}
	s.r.count(b.Len)
	return b, nil
}

func (s *stream) produce() {
	defer close(s.batches)
	defer sqlerr.Recover(&s.err)
	arguments, _ := s.r.arguments(s.input)
	s.err = flow.InOrder(s.r.q, s.r.In[s.input].Node, func(*flow.Worker) flow.Consumer {
		return flow.PushFunc(func(input *vector.Batch) error { return arguments.Each(input, s.hand) })
	})
}

// hand gives user code a batch, and returns when it wants the next.
func (s *stream) hand(b *vector.Batch) error {
	s.batches <- b
	if _, more := <-s.resume; !more {
		return errUnread
	}
	return nil
}

// stop returns once the input has ended.
func (s *stream) stop() {
	if s.batches != nil {
		close(s.resume)
		for range s.batches {
		}
	}
}
