package encoding

import (
	"slices"
	"sort"

	"github.com/penstockdb/penstock/internal/core/types"
)

// runs is integers that repeat, each kept once with the place where its run starts.
type runs struct {
	count  int
	values *frames
	// starts has one more, for the end.
	starts *frames
}

// minRunLength is the mean length below which runs are slower to read than frames.
const minRunLength = 32

// tryRuns writes values as runs if that takes under half of bits, their size as frames.
func (w *writer) tryRuns(values []int64, bits float64) bool {
	if bits == 0 || len(values) < 2*frameRows {
		return false
	}
	// A run takes its start, and a value that may be a whole word.
	most := max(min(len(values)/minRunLength, int(bits/2/(17+bits/float64(len(values))))), 1)
	count := 1
	for i := 1; i < len(values) && count <= most; i++ {
		count += int(types.BoolWord(values[i] != values[i-1]))
	}
	if count > most {
		return false
	}
	distinct, starts := make([]int64, 0, count), make([]int64, 0, count+1)
	for i, value := range values {
		if i == 0 || value != values[i-1] {
			distinct, starts = append(distinct, value), append(starts, int64(i))
		}
	}
	w.ints(runInts, len(distinct))
	w.writeFrames(planFrames(distinct))
	w.writeFrames(planFrames(append(starts, int64(len(values)))))
	return true
}

func (p *parser) runs(n int) *runs {
	r := &runs{count: p.upTo(n)}
	r.values, r.starts = p.someFrames(r.count), p.someFrames(r.count+1)
	p.require(p.requireOffsets(r.starts, r.count) == n)
	return r
}

func (r *runs) runOf(i int) int {
	return sort.Search(r.count, func(run int) bool { return r.starts.at(run+1) > int64(i) })
}

func (r *runs) at(i int) int64 { return r.values.at(r.runOf(i)) }

func (r *runs) read(dst []int64, rows Span, _ *[]int64) {
	if rows.Len == 0 {
		return
	}
	for run, done := r.runOf(rows.Row(0)), 0; done < len(dst); run++ {
		value, end := r.values.at(run), int(r.starts.at(run+1))-rows.First
		if rows.Offsets != nil {
			// The offsets ascend, so no more of them lie in the run than it has rows left.
			rest := rows.Offsets[done:len(dst)]
			within, _ := slices.BinarySearch(rest[:min(len(rest), max(end-int(rest[0]), 0))], uint32(end))
			end = done + within
		}
		end = min(end, len(dst))
		fillLine(dst[done:end], value, 0)
		done = end
	}
}
