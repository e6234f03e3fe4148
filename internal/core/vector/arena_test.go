package vector

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestKeptStringsNeverChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var arena Arena
	var got, want []string
	for i := range 3000 {
		s := strings.Repeat(string(rune('a'+i%26)), random.IntN(1<<random.IntN(18)))
		built := append(arena.Spare(), s...)
		switch i % 5 {
		case 0: // Only a part is kept.
			built, s = built[len(s)/2:], s[len(s)/2:]
		case 1: // The work fails.
			continue
		}
		got, want = append(got, arena.Keep(built)), append(want, s)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("string %d of %d bytes has changed", i, len(want[i]))
		}
	}
}

func TestCopiesOfAdjoiningStringsAreTheirOwn(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	page := make([]byte, 1<<20)
	for i := range page {
		page[i] = byte('a' + random.IntN(26))
	}
	var texts, want []string
	for rest := page; len(rest) > 1<<17; {
		n := random.IntN(1 << random.IntN(17))
		texts, want = append(texts, AsString(rest[:n])), append(want, string(rest[:n]))
		rest = rest[n+random.IntN(5)/4:]
	}
	got := make([]string, len(texts))
	new(Arena).CopyAll(got, texts)
	if clear(page); !slices.Equal(got, want) {
		t.Error("the copies differ from the strings")
	}
}
