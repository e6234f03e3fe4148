package store

import (
	"math/bits"
	"slices"
)

const (
	// mergeFanIn segments of one size class are merged into one of the next.
	mergeFanIn = 8
	// A commit merges at most this much, so that it stays quick. Compaction does the rest.
	maxTailRows  = 16384
	maxTailBytes = 4 << 20
)

// mergeTail keeps the number of small segments at the end of a table logarithmic in their rows. Row IDs
// stay as they are.
func mergeTail(parts []part, layout Layout, files *NewFiles) []part {
	class := func(p part) int { return (bits.Len(uint(p.rows)) - 1) / 3 }
	for len(parts) >= mergeFanIn {
		last := parts[len(parts)-1]
		from, rows, size := len(parts), 0, 0
		for ; from > 0; from-- {
			p := parts[from-1]
			if p.file != nil || class(p) > class(last) || p.end() != last.end()-RowID(rows) ||
				rows+p.rows > maxTailRows || size+p.size() > maxTailBytes {
				break
			}
			rows, size = rows+p.rows, size+p.size()
		}
		if len(parts)-from < mergeFanIn {
			break
		}
		segments, err := rewrite(&Version{parts: parts[from:], memo: new(memo)}, layout, files)
		if err != nil || len(segments) >= len(parts)-from {
			break
		}
		parts = append(slices.Clip(parts[:from]), numbered(parts[from].first, segments)...)
	}
	return parts
}
