package aggregate

import (
	"math"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func regressions() []builtin.Function {
	args := builtin.Args(types.Float8, types.Float8)
	functions := []builtin.Function{declare("regr_count", args, types.Int8, floatMoments(nil))}
	for _, f := range []struct {
		name    string
		formula func(m *moments) (float64, bool)
	}{
		{"regr_sxx", func(m *moments) (float64, bool) { return m.xx, true }},
		{"regr_syy", func(m *moments) (float64, bool) { return m.yy, true }},
		{"regr_sxy", func(m *moments) (float64, bool) { return m.xy, true }},
		{"regr_avgx", func(m *moments) (float64, bool) { return m.x / m.n, true }},
		{"regr_avgy", func(m *moments) (float64, bool) { return m.y / m.n, true }},
		{"regr_slope", func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 }},
		{"regr_intercept", func(m *moments) (float64, bool) { return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0 }},
		{"regr_r2", determination},
		{"covar_pop", func(m *moments) (float64, bool) { return m.xy / m.n, true }},
		{"covar_samp", func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 }},
		{"corr", func(m *moments) (float64, bool) { return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0 }},
	} {
		functions = append(functions, declare(f.name, args, types.Float8, floatMoments(f.formula)))
	}
	return functions
}

func determination(m *moments) (float64, bool) {
	if m.yy == 0 {
		return 1, m.xx != 0
	}
	return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
}

// moments holds the sums of x and y, and of the products of their distances from their means. Updating
// those directly (Youngs and Cramer) avoids the cancellation of Σx² − (Σx)²/n.
type moments struct{ n, x, y, xx, yy, xy float64 }

// add takes one more point, after the first.
func (m *moments) add(y, x float64) {
	n := m.n + 1
	m.x, m.y = m.x+x, m.y+y
	dx, dy, weight := x*n-m.x, y*n-m.y, 1/(n*m.n)
	m.n = n
	m.xx += dx * dx * weight
	m.yy += dy * dy * weight
	m.xy += dx * dy * weight
}

// addChecked takes any point.
func (m *moments) addChecked(y, x float64) error {
	before := *m
	if m.n > 0 {
		m.add(y, x)
	} else {
		// The first point adds nothing, unless it is not finite.
		dx, dy := x-x, y-y // NaN for an infinity
		*m = moments{1, m.x + x, m.y + y, dx * dx, dy * dy, dx * dy}
	}
	return m.check(before, moments{x: x, y: y})
}

func (m *moments) isFinite() bool { return math.Abs(m.x)+math.Abs(m.y)+m.xx+m.yy <= math.MaxFloat64 }

func (m *moments) merge(o moments) error {
	before := *m
	if m.n == 0 {
		*m = o
	}
	if before.n == 0 || o.n == 0 {
		return nil
	}
	dx, dy, weight := m.x/m.n-o.x/o.n, m.y/m.n-o.y/o.n, m.n*o.n/(m.n+o.n)
	*m = moments{m.n + o.n, m.x + o.x, m.y + o.y, m.xx + o.xx + dx*dx*weight, m.yy + o.yy + dy*dy*weight, m.xy + o.xy + dx*dy*weight}
	return m.check(before, o)
}

// check reports an overflow, unless an input was already infinite. In that case the variance is NaN, and no error.
func (m *moments) check(a, b moments) error {
	if m.isFinite() {
		return nil
	}
	infinite := func(f float64) bool { return math.IsInf(f, 0) }
	for _, axis := range []struct {
		sum, a, b  float64
		dispersion *float64
	}{{m.x, a.x, b.x, &m.xx}, {m.y, a.y, b.y, &m.yy}} {
		if infinite(axis.sum) || infinite(*axis.dispersion) {
			if !infinite(axis.a) && !infinite(axis.b) {
				return builtin.ErrFloatOverflow
			}
			*axis.dispersion, m.xy = math.NaN(), math.NaN()
		}
	}
	return nil
}

// momentsAccumulator takes y and, if there is one, x. Without a formula it gives the count.
type momentsAccumulator struct {
	plainStates[moments]
	formula func(m *moments) (value float64, defined bool)
	// mayOverflow says that some input was past largestHarmless, or not finite.
	mayOverflow bool
}

// largestHarmless is so small that no number of such inputs makes a sum of squares overflow.
const largestHarmless = 1e100

func floatMoments(formula func(m *moments) (float64, bool)) constructor {
	return func(*builtin.Call) builtin.Accumulator { return &momentsAccumulator{formula: formula} }
}

func (a *momentsAccumulator) Update(groups []uint32, args []*vector.Vector) (err error) {
	y, x := args[0], args[len(args)-1]
	ys, xs := y.Floats()[:len(groups)], x.Floats()[:len(groups)]
	a.mayOverflow = a.mayOverflow || !simd.MagnitudesWithin(ys, 0, largestHarmless) || !simd.MagnitudesWithin(xs, 0, largestHarmless)
	isOrdinary := !a.mayOverflow && a.formula != nil && y.Valid == nil && x.Valid == nil
	for i := 0; i < len(groups) && err == nil; i++ {
		switch m := &a.of[groups[i]]; {
		case isOrdinary && m.n > 0:
			m.add(ys[i], xs[i])
		case y.IsNull(i) || x.IsNull(i):
		case a.formula == nil:
			m.n++
		default:
			err = m.addChecked(ys[i], xs[i])
		}
	}
	return err
}

func (a *momentsAccumulator) Merge(groups []uint32, other builtin.Accumulator, from []uint32) (err error) {
	o := other.(*momentsAccumulator)
	a.mayOverflow = a.mayOverflow || o.mayOverflow
	for i := 0; i < len(groups) && err == nil; i++ {
		err = a.of[groups[i]].merge(o.of[from[i]])
	}
	return err
}

func (a *momentsAccumulator) Result(out *vector.Vector, groups []uint32) error {
	for i, g := range groups {
		m := &a.of[g]
		if a.formula == nil {
			out.Words[i] = int64(m.n)
			continue
		}
		value, defined := a.formula(m)
		out.Floats()[i] = value
		if !defined || m.n == 0 {
			out.SetNull(i)
		}
	}
	return nil
}
