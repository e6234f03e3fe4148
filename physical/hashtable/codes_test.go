package hashtable

import (
	"testing"

	"github.com/penstockdb/penstock/internal/core/vector"
)

func TestKeysThatSpreadBothWaysCauseFewRebuilds(t *testing.T) {
	var f field
	rebuilds := 0
	for reach := int64(1); reach <= 10_000; reach++ {
		f.widen(-1000*reach, 1000*reach)
		if !f.covers() {
			rebuilds++
			if !f.respan(1) || !f.covers() {
				t.Fatalf("%+v does not cover its keys", f)
			}
		}
	}
	if rebuilds > 50 {
		t.Errorf("10,000 batches caused %d rebuilds", rebuilds)
	}
}

func TestScatteredKeysGetLittleSlack(t *testing.T) {
	var f field
	for _, bounds := range [][2]int64{{40, 59_950}, {7, 59_980}, {0, 60_000}} {
		f.widen(bounds[0], bounds[1])
		if !f.covers() && !f.respan(1) || !f.covers() || f.span > 70_000 {
			t.Fatalf("%+v does not fit the keys %v", f, bounds)
		}
	}
}

func TestSlackNeverOverflows(t *testing.T) {
	for shift := 40; shift < 60; shift++ {
		step := int64(1) << shift
		f := field{found: vector.NewExactDivisor(uint64(step))}
		for reach := step; reach > 0 && reach < 1<<62; reach += (reach/step/3 + 1) * step {
			f.widen(-reach, reach)
			if !f.covers() && f.respan(64) && !f.covers() {
				t.Fatalf("%+v does not cover its keys", f)
			}
		}
	}
}
