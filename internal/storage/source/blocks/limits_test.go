package blocks

import (
	"bytes"
	"compress/gzip"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/storage/source"
)

var lines = Layout{Line: 1, Newline: '\n', Whole: func(text []byte) (int, bool) {
	return bytes.LastIndexByte(text, '\n') + 1, false
}}

// checkCut cuts a file into lines. It wants a refusal that has the given words, or none if they are empty.
func checkCut(t *testing.T, name string, file source.Blob, refusal string) {
	t.Helper()
	_, err := Cut(t.Context(), Input{Blob: file}, lines, nil)
	if refusal == "" && err != nil || refusal != "" &&
		(!sqlerr.Is(err, sqlerr.ProgramLimitExceeded) || !strings.Contains(err.Error(), refusal)) {
		t.Errorf("%s: %v", name, err)
	}
}

func gzipped(text []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(text)
	_ = w.Close()
	return out.Bytes()
}

func TestExpansionAtAndPastItsLimit(t *testing.T) {
	t.Parallel()
	const tooMuch = "expands to more than"
	packer, _ := zstd.NewWriter(nil)
	zstded := func(text []byte) []byte { return packer.EncodeAll(text, nil) }
	blank := bytes.Repeat([]byte("\n"), 1<<20)
	// In both formats, compressed parts may follow one another.
	for name, pack := range map[string]func([]byte) []byte{"gzip": gzipped, "zstd": zstded} {
		atLimit := bytes.Repeat(pack(blank), source.FreeExpansion>>20)
		checkCut(t, name+" at the free size", source.BytesBlob("f", atLimit), "")
		checkCut(t, name+" a byte past it", source.BytesBlob("f", append(atLimit, pack(blank[:1])...)), tooMuch)
	}
	// Noise does not compress, so it sets the ratio.
	noise := make([]byte, len(blank)/source.MaxExpansion)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for size, refusal := range map[int]string{len(noise): "", len(noise) * 8 / 10: tooMuch} {
		copy(blank, bytes.Repeat([]byte("\n"), len(noise)))
		copy(blank, noise[:size])
		checkCut(t, "at the ratio", source.BytesBlob("f", bytes.Repeat(zstded(blank), source.FreeExpansion>>20+16)), refusal)
	}
}

func TestZstdWindowAtAndPastItsLimit(t *testing.T) {
	for descriptor, refusal := range map[byte]string{(27 - 10) << 3: "", (27-10)<<3 + 1: "needs a window",
		(40 - 10) << 3: "needs a window"} {
		// A frame that declares its window, and has one raw block of one byte.
		checkCut(t, "a window", source.BytesBlob("f", []byte{0x28, 0xb5, 0x2f, 0xfd, 0, descriptor, 1<<3 | 1, 0, 0, '\n'}), refusal)
	}
}

// oneLine is text whose only line end is its byte of that number.
type oneLine int64

func (end oneLine) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	if offset+int64(len(p)) == int64(end) {
		p[len(p)-1] = '\n'
	}
	return len(p), nil
}

func TestRecordAtAndPastItsLimit(t *testing.T) {
	t.Parallel()
	for size, refusal := range map[int64]string{MaxRecord: "", MaxRecord + 1: "a record is longer"} {
		checkCut(t, "one line", source.NewBlob("f", oneLine(size), size), refusal)
	}
}
