package blocks

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/penstockdb/penstock/internal/storage/source"
)

// Loader reads the blocks of an input again, for one scan. It is safe for concurrent use.
type Loader struct {
	input  Input
	blocks []Block
	handle source.Handle
	kept   *keptText

	mu     sync.Mutex
	stream *stream
	// Compressed text can only be read in order. next is the block that the stream has reached, and
	// passed holds the last few that it went past, for workers that claimed them but came second.
	// recent holds the last few that were loaded, since the column cache and the query may each want one.
	next   int
	passed map[int][]byte
	recent [8]loaded
}

type loaded struct {
	block int
	text  []byte
}

const maxPassed = 32

// isFarBehind reports whether a block is too far before another to be kept.
func (l *Loader) isFarBehind(passed, block int) bool {
	return block-passed > maxPassed || l.blocks[block].Offset-l.blocks[passed].Offset > MaxRecord
}

// NewLoader returns a loader, which opens the input at the first Load.
func NewLoader(ctx context.Context, in Input, blocks []Block) *Loader {
	l := &Loader{input: in, blocks: blocks, handle: in.Open(ctx), passed: map[int][]byte{}}
	if len(blocks) > 0 {
		l.kept = blocks[0].kept
	}
	l.kept.update(func() { l.kept.scans++ })
	return l
}

// Load returns the text of a block, reusing the memory of buffer.
func (l *Loader) Load(block int, buffer []byte) ([]byte, error) {
	b := l.blocks[block]
	text := slices.Grow(buffer[:0], b.Size)[:b.Size]
	if l.kept.load(b, text) {
		return text, nil
	}
	base, direct, err := l.loadInOrder(block, text)
	if direct {
		_, err = l.handle.ReadAt(text, base+b.Offset)
	}
	return text, err
}

// loadInOrder fills text from the stream, unless the input can be read directly.
func (l *Loader) loadInOrder(block int, text []byte) (base int64, direct bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	recent := &l.recent[block%len(l.recent)]
	if recent.text != nil && recent.block == block {
		copy(text, recent.text)
		return 0, false, nil
	}
	if kept, ok := l.passed[block]; ok {
		delete(l.passed, block)
		copy(text, kept)
		recent.keep(block, text)
		return 0, false, nil
	}
	if l.stream == nil || block < l.next {
		if err := l.restart(); err != nil {
			return 0, false, err
		}
	}
	if l.stream.direct {
		return l.stream.base, true, nil
	}
	for ; l.next < block && err == nil; l.next++ {
		if size := l.blocks[l.next].Size; l.isFarBehind(l.next, block) {
			err = l.stream.skip(int64(size))
		} else {
			l.passed[l.next] = make([]byte, size)
			err = l.read(l.passed[l.next])
		}
	}
	for kept := range l.passed {
		if l.isFarBehind(kept, block) || err != nil {
			delete(l.passed, kept)
		}
	}
	if err == nil {
		err = l.read(text)
	}
	l.next++
	if err != nil {
		l.next = len(l.blocks)
		return 0, false, err
	}
	recent.keep(block, text)
	return 0, false, nil
}

func (r *loaded) keep(block int, text []byte) {
	if len(text) <= blockSize {
		r.block, r.text = block, append(r.text[:0], text...)
	}
}

func (l *Loader) read(text []byte) error {
	if _, err := io.ReadFull(l.stream, text); err != nil {
		return damaged(err)
	}
	return nil
}

func (l *Loader) restart() (err error) {
	if l.stream != nil {
		l.stream.release()
	}
	if l.stream, err = l.input.stream(l.handle); err != nil {
		return err
	}
	l.next = 0
	if l.stream.direct {
		return nil
	}
	return l.stream.skip(l.blocks[0].Offset)
}

// Close closes the input.
func (l *Loader) Close() error {
	l.kept.update(func() { l.kept.scans-- })
	if l.stream != nil {
		l.stream.release()
	}
	return l.handle.Close()
}
