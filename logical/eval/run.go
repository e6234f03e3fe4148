package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// Each gives emit a vector for each expression: for all the rows of b or, where their values are wide,
// for a few rows at a time. The vectors may be indirect.
func (p *Projection) Each(b *vector.Batch, emit func(*vector.Batch) error) error {
	defer p.meter.Release()
	p.load(b)
	return p.runFrom(0, b.Len, emit)
}

// Eval is Each for a caller that needs all the rows at once. The vectors are valid until the next call, while b is.
func (p *Projection) Eval(b *vector.Batch) (*vector.Batch, error) {
	var pieces *vector.Rows
	var reserved memory.Reservation
	defer reserved.Release()
	err := p.Each(b, func(piece *vector.Batch) error {
		if piece.Len == b.Len {
			return nil
		}
		if pieces == nil {
			pieces, reserved = vector.NewRows(piece.Types()), p.env.Budget.Reserve()
		}
		return new(vector.BatchSplitter).Each(piece, func(piece *vector.Batch) error {
			pieces.Append(piece)
			return reserved.Resize(builtin.ValueCopies * pieces.Size())
		})
	})
	switch {
	case err != nil:
		return nil, err
	case pieces != nil:
		return pieces.Batch(), nil
	}
	return &p.out, nil
}

// evalWithin is Eval for the part of a step that shares its meter, and leaves dividing the batch to it.
func (p *Projection) evalWithin(b *vector.Batch) (*vector.Batch, error) {
	p.load(b)
	for _, s := range p.steps {
		if err := p.run(s, b.Len); err != nil {
			return nil, err
		}
	}
	return p.output(b.Len), nil
}

func (p *Projection) load(b *vector.Batch) {
	for _, s := range p.inputs {
		s.value = b.Cols[s.column]
	}
}

func (p *Projection) output(n int) *vector.Batch {
	for i, s := range p.results {
		p.out.Cols[i] = s.value
	}
	p.out.Len = n
	return &p.out
}

func (p *Projection) runFrom(first, n int, emit func(*vector.Batch) error) error {
	p.meter.Built = 0
	for i := first; i < len(p.steps); i++ {
		p.meter.Divisible = n > 1
		if err := p.run(p.steps[i], n); err != nil {
			if errors.Is(err, builtin.ErrTooWide) {
				return p.divideFrom(i, n, emit)
			}
			return err
		}
	}
	return emit(p.output(n))
}

// parts is how many a batch is divided into: enough that little is wasted on the step that was cut short.
const parts = 8

// divideFrom runs the remaining steps on one part of the rows after another. Those before keep their
// values, so no volatile function runs twice.
func (p *Projection) divideFrom(first, n int, emit func(*vector.Batch) error) error {
	done, whole := slices.Concat(p.inputs, p.steps[:first]), &vector.Batch{Len: n}
	for _, s := range done {
		whole.Cols = append(whole.Cols, s.value)
	}
	var slicer vector.Slicer
	for from, size := 0, (n+parts-1)/parts; from < n; from += size {
		if err := p.env.Err(); err != nil {
			return err
		}
		part := slicer.Slice(whole, from, min(size, n-from))
		for i, s := range done {
			s.value = part.Cols[i]
		}
		if err := p.runFrom(first, part.Len, emit); err != nil {
			return err
		}
	}
	return nil
}

func (p *Projection) run(s *step, n int) (err error) {
	if s.literal != nil {
		s.value = s.literal.of(n)
		return nil
	}
	for i, operand := range s.operands {
		s.args[i] = operand.value
	}
	s.value = s.entries.lookUp(p, s)
	if s.value == nil {
		s.value, err = s.apply(p.meter, n, s.args)
	}
	return err
}

// bytesPerParsedItem is what reading an array or a JSON document from text takes for each item, before builtin.ValueCopies.
const bytesPerParsedItem = 16

// Reading this many bytes takes the slowest functions about a tenth of a second. Arithmetic is worse than linear in the digits.
const (
	longStrings  = 4 << 20
	longNumerics = 128 << 10
	longArrays   = 32 << 20
)

// isLongConstantArray is isLongWork for an array that is never copied, and so not metered, but may be searched for each row.
func isLongConstantArray(arg *vector.Vector) bool {
	return arg.Constant && arg.Type.IsArray() && arg.StringBytes() > longArrays
}

// isLongWork reports whether an argument has that many, as when a join repeats one large value. It samples the rows.
func isLongWork(arg *vector.Vector) bool {
	if arg.InWords || arg.Type.IsNested() || arg.Len == 0 {
		return false
	}
	const samples = 8
	bytes := 0
	for i := range samples {
		bytes += len(arg.Value(i * arg.Len / samples).Bytes)
	}
	bytes = bytes * arg.Len / samples
	return bytes > longStrings || bytes > longNumerics && arg.Type.Is(types.KindNumeric)
}

// apply runs the operation, if the meter has room for it.
func (s *step) apply(meter *builtin.Meter, n int, args []*vector.Vector) (*vector.Vector, error) {
	expected := 0
	if s.copies {
		for _, arg := range args {
			if !s.takesNested || !arg.IsNested() && (!arg.Constant || !arg.Type.IsArray()) {
				expected += arg.StringBytes()
			}
		}
		if s.parses && n == 1 {
			expected += bytesPerParsedItem * strings.Count(args[0].Value(0).Bytes, ",")
		}
		if err := meter.Check(expected); err != nil {
			return nil, err
		}
	}
	if !s.copies && slices.ContainsFunc(args, isLongWork) || slices.ContainsFunc(args, isLongConstantArray) {
		if err := meter.Pace(); err != nil {
			return nil, err
		}
	}
	// Once begun, a volatile operation cannot be run again.
	meter.Divisible = meter.Divisible && s.entries != nil
	before := meter.Built
	out, err := s.operate(n, args)
	meter.Built = max(meter.Built, before+expected)
	return out, err
}
