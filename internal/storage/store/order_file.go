package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strconv"
	"strings"

	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/internal/storage/encoding"
)

// The order of a segment that has a file is kept in a file beside it, so that an index takes no memory and
// no time at start. No record names such a file and it is never synced: one that is missing or fails its
// checksum is made again from the segment.

const orderSuffix = ".order"

// minOrderFileRows is the smallest segment whose orders get files.
const minOrderFileRows = 4096

// orderFile returns where the segment's order by some columns, given by Number, is stored: the file of the newest of their
// chunks, and a name derived from it. So segments that share those chunks share the order. It returns nil for an order that
// stays in memory.
func (s *Segment) orderFile(numbers []int) (*segmentFile, string) {
	var newest *chunk
	for _, number := range numbers {
		switch ch := s.chunk(&Column{Number: number}); {
		case ch == nil:
		case ch.file == nil:
			return nil, ""
		case newest == nil || ch.file.number > newest.file.number:
			newest = ch
		}
	}
	if newest == nil || s.rows < minOrderFileRows {
		return nil, ""
	}
	columns := strings.Join(lists.Map(numbers, strconv.Itoa), "-")
	return newest.file, fmt.Sprintf("%010d.%d.%s%s", newest.file.number, newest.offset, columns, orderSuffix)
}

// fill reads an order from its file, which it writes first if need be. Where that fails, the order stays in memory.
func (s *Segment) fill(o *order, from *sortedRows) {
	file, name := s.orderFile(lists.Map(o.columns, func(c Column) int { return c.Number }))
	if file == nil {
		o.build(from)
		return
	}
	// The subject identifies the keys and the data, so that a file left by another database, or by a program that encodes
	// keys differently, is not used.
	subject := []uint64{hashKey(from.keyOf(0))}
	for _, c := range from.columns {
		if ch := s.chunk(c); ch != nil {
			subject = append(subject, uint64(ch.checksum))
		}
	}
	if !file.mapOrder(name, o, subject, s.rows) {
		o.build(from)
		if file.writeOrder(name, o, subject) == nil {
			file.mapOrder(name, o, subject, s.rows)
		}
	}
}

func (f *segmentFile) mapOrder(name string, o *order, subject []uint64, rows int) bool {
	file, err := mapFile(f.folder.fs, name)
	if err != nil {
		return false
	}
	filterStart, fencesStart := 8*len(subject), 8*(len(subject)+filterWords(rows))
	rowsStart := fencesStart + 8*fenceWords(rows)
	var payload []byte
	whole := readable(func() (ok bool) {
		payload, _, ok = readFrame(file.data, fileHeaderSize)
		return ok && checkFileHeader(name, orderMagic, file.data) == nil && len(payload) == rowsStart+4*rows &&
			bytes.HasPrefix(payload, encoding.As[byte](subject))
	})
	if !whole {
		f.folder.fs.Unmap(file.data)
		return false
	}
	runtime.AddCleanup(f, f.folder.fs.Unmap, file.data)
	o.file, o.filter = file, encoding.As[uint64](payload[filterStart:fencesStart])
	o.fences, o.rows = encoding.As[uint64](payload[fencesStart:rowsStart]), encoding.As[uint32](payload[rowsStart:])
	return true
}

func (f *segmentFile) writeOrder(name string, o *order, subject []uint64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	// An earlier file of the name may still be mapped, and must not be cut.
	if err := f.folder.fs.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := f.folder.fs.Create(name)
	if err != nil {
		return err
	}
	pieces := [][]byte{encoding.As[byte](subject), encoding.As[byte](o.filter), encoding.As[byte](o.fences),
		encoding.As[byte](o.rows)}
	_, err = file.WriteAt(appendFrame(fileHeader(orderMagic), fileHeaderSize, pieces...), 0)
	return errors.Join(err, file.Close())
}
