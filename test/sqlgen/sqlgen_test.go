package sqlgen

import (
	"strings"
	"testing"

	"github.com/penstockdb/penstock/sqlparse"
)

func TestSeedsGiveTheSameParsableQueries(t *testing.T) {
	for seed := range uint64(200) {
		for _, generate := range []func(uint64) Query{Generate, GenerateCall} {
			q := generate(seed)
			if _, err := sqlparse.Parse(q.SQL); err != nil || generate(seed).SQL != q.SQL {
				t.Errorf("seed %d: %s: %v", seed, q.SQL, err)
			}
		}
	}
}

func TestShrinkKeepsTheFaultAndLittleElse(t *testing.T) {
	hasFault := func(q Query) bool { return strings.Contains(q.SQL, "FULL JOIN") }
	for seed := uint64(0); ; seed++ {
		if q := Generate(seed); hasFault(q) && len(q.SQL) > 600 {
			if small := Shrink(q, hasFault); !hasFault(small) || len(small.SQL) > 250 {
				t.Errorf("%s\nshrinks to %s", q.SQL, small.SQL)
			}
			return
		}
	}
}
