package cells

import "testing"

func TestByteSetFindsEachByteAtEachPlace(t *testing.T) {
	set := NewByteSet("\n\r", '"', 0xa7)
	for length := 1; length <= 25; length++ {
		for place := range length {
			for c := range 256 {
				text := []byte("a\xc3\xa9 #!\xff\x80\x7f0123456789abcdef"[:length])
				text[place] = byte(c)
				if want := c == '\n' || c == '\r' || c == '"' || c == 0xa7; set.HasAny(string(text)) != want {
					t.Fatalf("HasAny(%q) is not %v", text, want)
				}
			}
		}
	}
}
