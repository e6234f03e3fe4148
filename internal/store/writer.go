package store

import (
	"cmp"
	"sync"

	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/vector"
)

// Writer turns batches into segments, in their order. While it takes more rows, other goroutines encode
// the full segments and write their files. It must end in Finish, also after an error.
type Writer struct {
	layout  Layout
	files   *NewFiles
	threads int
	current *segmentBuilder
	slicer  vector.Slicer

	// idle holds the builders that are not being encoded; waiting for one bounds the memory in use.
	idle     chan *segmentBuilder
	builders int
	encoders sync.WaitGroup

	mu       sync.Mutex
	segments []*Segment
	err      error
}

// NewWriter returns a writer for batches with the layout's columns. With nil files, segments stay in memory.
func NewWriter(layout Layout, files *NewFiles, threads int) *Writer {
	return &Writer{layout: layout, files: files, threads: threads, current: newSegmentBuilder(layout)}
}

// Write copies a batch of any length.
func (w *Writer) Write(b *vector.Batch) error {
	for from := 0; from < b.Len; {
		part, n := b, min(b.Len-from, SegmentRows-w.current.rows, vector.BatchSize)
		if n < b.Len {
			part = w.slicer.Slice(b, from, n)
		}
		w.current.append(part)
		if from += n; w.current.isFull() {
			if err := w.handOff(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) handOff() error {
	if w.idle == nil {
		w.idle = make(chan *segmentBuilder, w.threads+1)
	}
	full, place := w.current, w.reserve()
	w.encoders.Go(func() {
		w.encode(full, place)
		w.idle <- full
	})
	if len(w.idle) == 0 && w.builders < w.threads {
		w.builders++
		w.current = newSegmentBuilder(w.layout)
	} else {
		w.current = <-w.idle
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

func (w *Writer) reserve() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.segments = append(w.segments, nil)
	return len(w.segments) - 1
}

func (w *Writer) encode(b *segmentBuilder, place int) {
	segment, err := func() (_ *Segment, err error) {
		defer sqlerr.Recover(&err)
		return w.files.store(b.finish())
	}()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.segments[place], w.err = segment, cmp.Or(w.err, err)
}

// Finish returns the segments of all the rows.
func (w *Writer) Finish() ([]*Segment, error) {
	if w.current.rows > 0 {
		w.encode(w.current, w.reserve())
	}
	w.encoders.Wait()
	return w.segments, w.err
}

// Abandon is Finish for rows that are not wanted.
func (w *Writer) Abandon() { w.encoders.Wait() }
