package text

import (
	"github.com/penstockdb/penstock/internal/builtin"
	"github.com/penstockdb/penstock/internal/sqlerr"
	"github.com/penstockdb/penstock/internal/types"
	"github.com/penstockdb/penstock/internal/vector"
)

// maxBatchBytes bounds what one function builds for one batch, which is held all at once.
const maxBatchBytes = 4 * types.MaxValueBytes

var errTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large").
	WithDetail("A value may have at most %d bytes.", types.MaxValueBytes)

// batchLimit is maxBatchBytes, or less on a server with little memory.
func batchLimit(call *builtin.Call) int {
	if session, ok := call.Session.(interface{ MemoryLimit() int64 }); ok {
		return int(min(session.MemoryLimit()/4, maxBatchBytes))
	}
	return maxBatchBytes
}

func checkLength(bytes int) error {
	if bytes > types.MaxValueBytes {
		return errTooLong
	}
	return nil
}

// row is one row of a batch's arguments.
type row struct {
	args []*vector.Vector
	i    int
}

func (r row) text(arg int) string { return r.args[arg].Strings[r.i] }

func (r row) int(arg int) int { return int(r.args[arg].Words[r.i]) }

func (r row) isNull(arg int) bool { return r.args[arg].IsNull(r.i) }

// textOr and intOr read an argument that the call may leave out.
func (r row) textOr(arg int, otherwise string) string {
	if arg < len(r.args) {
		return r.text(arg)
	}
	return otherwise
}

func (r row) intOr(arg, otherwise int) int {
	if arg < len(r.args) {
		return r.int(arg)
	}
	return otherwise
}

// building adapts a function that appends its result to a buffer, and holds it to the limits of size.
// One that can grow without bound also checks before it does.
func building(build func(dst []byte, r row) ([]byte, error)) builtin.Scalar {
	return func(call *builtin.Call) builtin.Kernel {
		var buf []byte
		limit := batchLimit(call)
		return func(out *vector.Vector, args []*vector.Vector) (err error) {
			total := 0
			for i := range out.Len {
				if out.IsNull(i) {
					continue
				}
				buf, err = build(buf[:0], row{args, i})
				switch total += len(buf); {
				case err != nil:
					return err
				case len(buf) > types.MaxValueBytes:
					return errTooLong
				case total > limit:
					return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
						WithDetail("The values that one function builds for a batch of rows exceed %d MB.", limit>>20).
						WithHint("Lower penstock.batch_size, or start the server with a larger --memory.")
				}
				out.SetBytes(i, buf)
			}
			return nil
		}
	}
}

// converting is building for a function of one string.
func converting(convert func(dst []byte, s string) ([]byte, error)) builtin.Scalar {
	return building(func(dst []byte, r row) ([]byte, error) { return convert(dst, r.text(0)) })
}
