package blocks

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/storage/source"
)

func TestCompressedTextIsKeptForOneScanIfMemoryIsPlentiful(t *testing.T) {
	var text []byte
	for i := 0; len(text) < 3*blockSize; i++ {
		text = fmt.Appendln(text, i*i)
	}
	in := Input{Blob: source.BytesBlob("f", gzipped(text))}
	for limit, isKept := range map[int64]bool{1 << 30: true, 12 * blockSize: false} {
		budget := memory.NewBudget(limit)
		all, err := Cut(memory.NewContext(t.Context(), budget), in, lines, func() Visitor {
			return func(_ Block, text []byte) error {
				clear(text)
				return nil
			}
		})
		if err != nil || budget.Used() > 0 != isKept {
			t.Fatalf("under a limit of %d, %d bytes are kept, with error %v", limit, budget.Used(), err)
		}
		for scan := range 2 {
			loader, got := NewLoader(t.Context(), in, all), []byte(nil)
			for i := range all {
				block, err := loader.Load(i, nil)
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, block...)
			}
			if decompressed := loader.stream != nil; !bytes.Equal(got, text) || decompressed == (isKept && scan == 0) {
				t.Errorf("scan %d, limit %d: got %d of %d bytes; decompressed is %v", scan, limit, len(got), len(text), decompressed)
			}
			if err := loader.Close(); err != nil || budget.Used() != 0 {
				t.Errorf("after a scan, %d bytes are kept, with error %v", budget.Used(), err)
			}
		}
	}
}
