package aggregate

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/penstockdb/penstock/internal/core/builtin"
	"github.com/penstockdb/penstock/internal/core/simd"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// checkEvery is how many words are sorted, or values compared, between two looks for a cancel.
const checkEvery = 1 << 16

// sortWords counts the words if they lie in a narrow range, as the codes and ratings whose mode is asked for do.
func sortWords(env *builtin.Env, words []int64) {
	const widest = 256
	switch lo, hi := simd.MinMax(words); {
	case len(words) >= widest/4 && uint64(hi-lo) < widest:
		var counts [widest]int
		for _, word := range words {
			counts[word-lo]++
		}
		for i, count := range counts[:hi-lo+1] {
			vector.Fill(words[:count], lo+int64(i))
			words = words[count:]
		}
	case len(words) <= checkEvery:
		slices.Sort(words)
	case env.Err() == nil:
		// The pivot is above the least word, so that neither part is empty.
		less := partition(words, max(words[rand.IntN(len(words))], lo+1))
		sortWords(env, words[:less])
		sortWords(env, words[less:])
	}
}

// sortValues compares only the distinct values if those are few, as the names whose mode is asked for are.
func sortValues(env *builtin.Env, t types.Type, values []types.Value) {
	compared, cancelled := 0, false
	compare := func(a, b types.Value) int {
		compared++
		if compared%checkEvery == 0 {
			cancelled = env.Err() != nil
		}
		if cancelled {
			return 0
		}
		return types.Compare(t, a, b)
	}
	counts := countIfFew(values)
	if counts == nil {
		slices.SortFunc(values, compare)
		return
	}
	for _, bytes := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(compare(types.BytesValue(a), types.BytesValue(b)), strings.Compare(a, b))
	}) {
		vector.Fill(values[:counts[bytes]], types.BytesValue(bytes))
		values = values[counts[bytes]:]
	}
}

// countIfFew returns how often each value occurs, or nil unless they are many and repeat much.
func countIfFew(values []types.Value) map[string]int {
	const leastValues, leastRepeats, mostDistinct = 256, 8, 1 << 16
	if len(values) < leastValues {
		return nil
	}
	counts := map[string]int{}
	for _, value := range values {
		counts[value.Bytes]++
		if len(counts) > min(len(values)/leastRepeats, mostDistinct) {
			return nil
		}
	}
	return counts
}

// selectNth puts the word that sorting would leave at n in its place, in linear time.
func selectNth(words []int64, n int) {
	for len(words) > 16 {
		pivot := words[rand.IntN(len(words))]
		less := partition(words, pivot)
		if n < less {
			words = words[:less]
			continue
		}
		if pivot == math.MaxInt64 {
			return
		}
		equal := less + partition(words[less:], pivot+1)
		if n < equal {
			return
		}
		words, n = words[equal:], n-equal
	}
	slices.Sort(words)
}

// partition moves the words below limit to the front and counts them, without a branch on their values.
func partition(words []int64, limit int64) (n int) {
	for i, w := range words {
		words[i] = words[n]
		words[n] = w
		n += int(types.BoolWord(w < limit))
	}
	return n
}
