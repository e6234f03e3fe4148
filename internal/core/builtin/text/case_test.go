package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
)

func TestABatchChangesCaseAsItsRowsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	// İ, ı, Ⱥ, ⱥ and the Kelvin sign have another length in their other case.
	alphabets := []string{"@AZ[`az{", "aZÁú€😀", "aZÁúİıȺⱥ\u212aǅ"}
	allocate := func(size int) ([]byte, error) { return make([]byte, size), nil }
	for to, want := range map[letterCase]func(string) string{lowerCase: strings.ToLower, upperCase: strings.ToUpper} {
		mapper := caseMapper{letterCase: to}
		for range 1000 {
			texts, alphabet := make([]string, r.IntN(40)), alphabets[r.IntN(len(alphabets))]
			out, hasNulls := vector.New(types.Text, len(texts)), r.IntN(2) == 0
			for i := range texts {
				texts[i] = randomText(r, alphabet, 30)
				if hasNulls && r.IntN(4) == 0 {
					out.SetNull(i)
				}
			}
			if r.IntN(2) == 0 {
				joined := strings.Join(texts, "")
				for i, s := range texts {
					texts[i], joined = joined[:len(s)], joined[len(s):]
				}
			}
			if err := mapper.apply(out, texts, allocate); err != nil {
				t.Fatal(err)
			}
			for i, s := range texts {
				if !out.IsNull(i) && out.Strings[i] != want(s) {
					t.Fatalf("%q gave %q, not %q", s, out.Strings[i], want(s))
				}
			}
		}
	}
}
