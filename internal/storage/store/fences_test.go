package store

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFencesEncloseTheFirstKeyThatIsNotLess(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		prefix, longest := strings.Repeat("p", random.IntN(12)), 1+random.IntN(14)
		newKey := func() string {
			key := []byte(prefix)
			for range random.IntN(longest) {
				key = append(key, "\x00\x00a\xff"[random.IntN(4)])
			}
			return string(key)
		}
		keys := make([]string, 1+random.IntN(500))
		for i := range keys {
			keys[i] = newKey()
		}
		slices.Sort(keys)
		f := newFences(len(keys), func(place int) string { return keys[place] })
		for range 50 {
			key := newKey()
			key = key[random.IntN(2)*random.IntN(len(key)+1):]
			want, _ := slices.BinarySearch(keys, key)
			if from, to := f.around(key, keys[0], len(keys)); want < from || want > to || len(f) != fenceWords(len(keys)) {
				t.Fatalf("%q belongs at %d of %q, not from %d to %d", key, want, keys, from, to)
			}
		}
	}
}
