package codec

import (
	"slices"
	"strings"
	"testing"

	"github.com/penstockdb/penstock/internal/core/vector"
)

func TestCheckTextSeesEveryByte(t *testing.T) {
	for n := range 26 {
		for i := range n + 1 {
			for inserted, valid := range map[string]bool{"": true, "\x01": true, "\x7f": true, "é": true, "\x00": false,
				"\x80": false, "\xff": false} {
				s := strings.Repeat("a", i) + inserted + strings.Repeat("\x01", n-i)
				if err := CheckText(s); (err == nil) != valid {
					t.Errorf("%q gave %v", s, err)
				}
			}
		}
	}
}

func TestCopiesShareNothingWithTheirSource(t *testing.T) {
	buffer := []byte(strings.Repeat("abcdefghij", 20_000))
	texts := []string{""}
	for i := 0; i+30 < len(buffer); i += i%7 + i%101/100 + 1 {
		texts = append(texts, vector.AsString(buffer[i:i+i%7+1]), vector.AsString(buffer[i:i])[:0])
		texts = texts[:len(texts)-min(i%13, 1)]
	}
	var want []string
	for _, text := range texts {
		want = append(want, strings.Clone(text))
	}
	got := make([]string, len(texts))
	copyStrings(texts, cellsOf(got, 0), new(vector.Arena))
	clear(buffer)
	if !slices.Equal(got, want) {
		t.Error("the copies differ")
	}
}
