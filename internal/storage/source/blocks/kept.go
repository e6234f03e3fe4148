package blocks

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/penstockdb/penstock/internal/core/memory"
)

// keptText spares a first query from decompressing its file twice: once to infer the types, and once to scan it. It holds each
// block in S2, which is several times as quick as gzip to read, and can be read in any order. It is safe for concurrent use, and
// a nil one holds nothing.
type keptText struct {
	mu sync.Mutex
	// byOffset is nil once the text has been dropped.
	byOffset   map[int64][]byte
	lastOffset int64
	reserved   memory.Reservation
	// scans counts the open loaders. The text is dropped when it is no longer wanted and none is open.
	scans    int
	isWanted bool
}

// keptFor is how long the text waits for its scan. A statement may be prepared and never run.
const keptFor = 10 * time.Second

func newKeptText(ctx context.Context) *keptText {
	return &keptText{byOffset: map[int64][]byte{}, reserved: memory.ReserveIn(ctx), isWanted: true}
}

// add keeps a block. If memory is not plentiful it drops them all, since the file must then be read from its start anyway.
func (k *keptText) add(b Block, text []byte, scratch *[]byte) {
	if k == nil || !k.update(func() {}) {
		return
	}
	*scratch = s2.Encode((*scratch)[:cap(*scratch)], text)
	k.update(func() {
		k.isWanted = k.isWanted && k.reserved.GrowIfPlentiful(int64(len(*scratch)))
		if k.isWanted {
			k.byOffset[b.Offset], k.lastOffset = slices.Clone(*scratch), max(k.lastOffset, b.Offset)
		}
	})
}

// update makes a change under the lock, and reports whether the text is still held.
func (k *keptText) update(change func()) (isHeld bool) {
	if k == nil {
		return false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
	if !k.isWanted && k.scans == 0 {
		k.byOffset = nil
		k.reserved.Release()
	}
	return k.byOffset != nil
}

// giveUp drops the text, once the open scans have ended.
func (k *keptText) giveUp() { k.update(func() { k.isWanted = false }) }

// load fills text with a block, if that is held.
func (k *keptText) load(b Block, text []byte) bool {
	var packed []byte
	k.update(func() {
		packed = k.byOffset[b.Offset]
		// Later scans have the column cache.
		k.isWanted = k.isWanted && b.Offset != k.lastOffset
	})
	if size, err := s2.DecodedLen(packed); err != nil || size != len(text) {
		return false
	}
	_, err := s2.Decode(text, packed)
	return err == nil
}
