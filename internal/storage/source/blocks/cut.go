package blocks

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/sqlerr"
)

// Block is some whole records of the text.
type Block struct {
	Offset int64
	Size   int
	// Line is the number of its first line.
	Line int64
	// IsDirect says that the block is not compressed, and so can be read without those before it.
	IsDirect bool

	kept *keptText
}

// Layout is what cutting needs to know of a format.
type Layout struct {
	// Offset and Line say where the records start.
	Offset, Line int64
	// Newline is the byte by which lines are counted.
	Newline byte
	// Whole returns the length of the whole records at the start of text, and whether a marker after
	// them ends the data.
	Whole func(text []byte) (n int, final bool)
}

const (
	blockSize = 1 << 20
	// longBlock is the size past which only one block is in memory at a time.
	longBlock = 8 * blockSize
	// MaxRecord is the length of the longest record, which an unclosed quote soon reaches.
	MaxRecord = 256 << 20
)

// LongRecord is the error for a record that is longer than MaxRecord.
func LongRecord(line int64) error {
	fault := &Fault{Line: line, Err: sqlerr.New(sqlerr.ProgramLimitExceeded, "a record is longer than %d MB", MaxRecord>>20)}
	return fault.WithHint(unclosedHint)
}

// NoRoomForRecord is the error for a record that outgrows the memory before it ends.
func NoRoomForRecord(line int64, spent error) error {
	return (&Fault{Line: line, Err: sqlerr.From(spent)}).WithHint(unclosedHint)
}

const unclosedHint = "Look for a quote or a bracket that is never closed."

// Visitor looks at the text of a block, which it may change but not keep.
type Visitor func(b Block, text []byte) error

// Cut reads the text once and returns its blocks. If there is a newVisitor, each of several goroutines
// gets a visitor from it, and each block is checked to be UTF-8 and shown to one of them.
func Cut(ctx context.Context, in Input, layout Layout, newVisitor func() Visitor) ([]Block, error) {
	h := in.Open(ctx)
	defer h.Close()
	s, err := in.stream(h)
	if err != nil {
		return nil, err
	}
	defer s.release()
	if err := s.skip(layout.Offset); err != nil {
		return nil, err
	}
	c := &splitter{ctx: ctx, stream: s, layout: layout, next: Block{Offset: layout.Offset, Line: layout.Line}, size: blockSize}
	c.reserved = memory.ReserveIn(ctx)
	defer c.reserved.Release()
	workers := 1
	if s.direct && in.Size < blockSize {
		c.size = int(in.Size) + 1
	} else if newVisitor != nil {
		workers = runtime.GOMAXPROCS(0)
	}
	if !s.direct && newVisitor != nil {
		c.next.kept = newKeptText(ctx)
	}
	var group sync.WaitGroup
	for range workers {
		var visit Visitor
		if newVisitor != nil {
			visit = newVisitor()
		}
		group.Go(func() { c.work(visit) })
	}
	group.Wait()
	if kept := c.next.kept; c.err != nil || len(c.blocks) <= 1 {
		kept.giveUp()
	} else if kept != nil {
		time.AfterFunc(keptFor, kept.giveUp)
	}
	return c.blocks, c.err
}

// splitter is shared by workers that take turns to read a block.
type splitter struct {
	ctx    context.Context
	layout Layout
	size   int

	mu     sync.Mutex
	stream *stream
	// reserved is the memory for the longest record so far, once that is a long block.
	reserved memory.Reservation
	// rest was read, and belongs to the next block.
	rest   []byte
	next   Block
	ended  bool
	blocks []Block
	// err is that of the earliest block that had one.
	err       error
	errOffset int64
}

func (c *splitter) work(visit Visitor) {
	var buffer, scratch []byte
	for done := false; !done; {
		b, err := c.step(&buffer, &scratch, visit)
		c.mu.Lock()
		if err != nil && (c.err == nil || b.Offset < c.errOffset) {
			c.err, c.errOffset, c.ended = err, b.Offset, true
		}
		done = c.ended
		c.mu.Unlock()
	}
}

// step reads a block and visits it. Others may read meanwhile, unless the block is long.
func (c *splitter) step(buffer, scratch *[]byte, visit Visitor) (b Block, err error) {
	defer sqlerr.Recover(&err)
	c.mu.Lock()
	endTurn := sync.OnceFunc(c.mu.Unlock)
	defer endTurn()
	if b, err = c.take(buffer); err != nil || b.Size == 0 || visit == nil {
		return b, err
	}
	text := (*buffer)[:b.Size]
	if cap(text) > longBlock {
		*buffer = nil
		b.kept.giveUp()
	} else {
		endTurn()
		b.kept.add(b, text, scratch)
	}
	if err := CheckText(text, b.Line, c.layout.Newline); err != nil {
		return b, err
	}
	return b, visit(b, text)
}

// take reads the next block into a buffer. The block is empty at the end. The caller holds the lock.
func (c *splitter) take(buffer *[]byte) (Block, error) {
	b := c.next
	b.IsDirect = c.stream.direct
	if c.ended {
		return b, nil
	}
	text := append((*buffer)[:0], c.rest...)
	for b.Size == 0 && !c.ended {
		if c.ctx.Err() != nil {
			return b, context.Cause(c.ctx)
		}
		if len(text) >= MaxRecord {
			return b, LongRecord(b.Line)
		}
		have, want := len(text), min(max(c.size, 2*len(text)), MaxRecord)
		if want > longBlock {
			// The old buffer, or the rest of the new one, is held beside it.
			if err := c.reserved.Resize(max(int64(want+want/2), c.reserved.Bytes())); err != nil {
				return b, NoRoomForRecord(b.Line, err)
			}
		}
		if want > cap(text) {
			text = append(make([]byte, 0, want), text...)
		}
		n, ended, err := c.stream.fill(text[have:want])
		if err != nil {
			return b, err
		}
		text = text[:have+n]
		b.Size, c.ended = c.layout.Whole(text)
		if ended && !c.ended {
			b.Size, c.ended = len(text), true
		}
	}
	*buffer, c.rest = text, append(c.rest[:0], text[b.Size:]...)
	c.next.Offset += int64(b.Size)
	c.next.Line += int64(bytes.Count(text[:b.Size], []byte{c.layout.Newline}))
	if b.Size > 0 {
		c.blocks = append(c.blocks, b)
	}
	return b, nil
}

// CheckText refuses what is not UTF-8, and the zero byte, which no SQL text can hold.
func CheckText(text []byte, line int64, newline byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return &Fault{Line: line, Err: sqlerr.New(sqlerr.CharacterNotInRepertoire,
				`invalid byte sequence for encoding "UTF8": 0x%02x`, text[0])}
		}
		if text[0] == newline {
			line++
		}
		text = text[size:]
	}
}
