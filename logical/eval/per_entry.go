package eval

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/vector"
)

// perEntry runs a step once for each entry of a dictionary instead of once for each row. That needs the
// arguments other than literals to be dictionaries with one index, as the columns of a join's build side
// are. The result is a dictionary too, so the steps above do the same.
type perEntry struct {
	cache vector.DictionaryCache[*vector.Vector]
	bases []*vector.Vector
	out   vector.Vector
	// bytes is the size of the latest results.
	bytes int64
}

// lookUp returns the step's result for its current arguments, or nil if it must run for each row.
func (p *perEntry) lookUp(in *Projection, s *step) *vector.Vector {
	if p == nil {
		return nil
	}
	var first *vector.Vector
	for i, arg := range s.args {
		switch {
		case s.operands[i].literal != nil:
		case arg.Dictionary() == nil:
			return nil
		case first == nil:
			first = arg
		case &arg.Index[0] != &first.Index[0] || arg.Base.Len != first.Base.Len:
			return nil
		}
	}
	if first == nil {
		return nil
	}
	if !slices.EqualFunc(p.bases, s.args, func(base, arg *vector.Vector) bool { return base == arg.Base }) {
		p.cache, p.bases = vector.DictionaryCache[*vector.Vector]{}, p.bases[:0]
		for _, arg := range s.args {
			p.bases = append(p.bases, arg.Base)
		}
	}
	results, _ := p.cache.Get(first, func(dictionary *vector.Vector) (results *vector.Vector) {
		in.entryBytes -= p.bytes
		results, p.bytes = in.computeEntries(s, dictionary.Len)
		in.entryBytes += p.bytes
		return results
	})
	if results == nil {
		return nil
	}
	p.out.SetIndirect(results, first.Index)
	p.out.Constant = first.Constant
	return &p.out
}

// A projection's results for dictionaries may take 1/entriesShare of the memory limit. They are not reserved.
const entriesShare = 128

func (p *Projection) hasRoomForEntries(bytes int64) bool {
	return p.env.Budget == nil || p.entryBytes+bytes <= p.env.Budget.Limit()/entriesShare
}

// computeEntries runs a step over a whole dictionary. It returns nil, so that the step runs by rows, if the results are too
// large or if it fails: the entry that raised the error may be one that no row uses.
func (p *Projection) computeEntries(s *step, entries int) (_ *vector.Vector, bytes int64) {
	if !p.hasRoomForEntries(8 * int64(entries)) {
		return nil, 0
	}
	defer func(built int, divisible bool) { p.meter.Built, p.meter.Divisible = built, divisible }(p.meter.Built, p.meter.Divisible)
	var results *vector.Builder
	args := make([]*vector.Vector, len(s.args))
	for from := 0; from < entries; from += vector.BatchSize {
		n := min(vector.BatchSize, entries-from)
		for i, arg := range s.args {
			args[i] = new(vector.Vector)
			if l := s.operands[i].literal; l != nil {
				args[i].SetConstant(l.t, l.value, n)
			} else {
				args[i].SetSlice(arg.Base, from, n)
			}
		}
		p.meter.Built, p.meter.Divisible = 0, true
		out, err := s.apply(p.meter, n, args)
		if err != nil || p.env.Err() != nil {
			return nil, 0
		}
		if results == nil {
			results = vector.NewBuilder(out.Type)
			results.Reserve(entries)
		}
		results.Append(out)
		if !p.hasRoomForEntries(results.Size()) {
			return nil, 0
		}
	}
	bytes = results.Size()
	return results.Finish(), bytes
}
