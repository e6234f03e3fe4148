package join

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/logical/eval"
)

// pairing shows pairs of a probe row and a build row as a batch, without copying values. The build
// side's columns come out as dictionaries.
type pairing struct {
	build *vector.Batch
	// sources holds a position for each column: in the probe batch, or inverted in the build rows.
	sources  []int
	selector vector.Selector
	views    []vector.Vector
	batch    vector.Batch
	// mark stands for any column that neither side has.
	mark vector.Vector
}

const markSource = 1 << 30

func newPairing(cols, probeCols []*logical.Column, build *vector.Batch, buildLayout eval.Layout) *pairing {
	p := &pairing{build: build, views: make([]vector.Vector, len(cols)),
		batch: vector.Batch{Cols: make([]*vector.Vector, len(cols))}}
	probeLayout := eval.LayoutOf(probeCols)
	for _, c := range cols {
		source := markSource
		if position, ok := probeLayout[c.ID]; ok {
			source = position
		} else if position, ok := buildLayout[c.ID]; ok {
			source = ^position
		}
		p.sources = append(p.sources, source)
	}
	return p
}

// showsOneRow recognizes the value of a scalar subquery, whose build side has that row and perhaps one of NULLs. As a
// constant, a pattern or a set is prepared only once.
func showsOneRow(column *vector.Vector, rows []uint32) bool {
	return len(rows) > 0 && column.Len <= 2 && !slices.Contains(rows, 1)
}

// of pairs the rows. A nil probeRows is every row of probe.
func (p *pairing) of(probe *vector.Batch, probeRows, buildRows []uint32) *vector.Batch {
	p.selector.Start(probeRows)
	for i, source := range p.sources {
		switch {
		case source == markSource:
			p.batch.Cols[i] = &p.mark
		case source < 0:
			column := p.build.Cols[^source]
			p.views[i].SetIndirect(column, buildRows)
			p.views[i].Constant = column.Constant || showsOneRow(column, buildRows)
			p.batch.Cols[i] = &p.views[i]
		case probeRows == nil:
			p.batch.Cols[i] = probe.Cols[source]
		default:
			p.batch.Cols[i] = p.selector.View(probe.Cols[source])
		}
	}
	p.batch.Len = len(probeRows)
	if probeRows == nil {
		p.batch.Len = probe.Len
	}
	return &p.batch
}
