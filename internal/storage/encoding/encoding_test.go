package encoding

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/penstockdb/penstock/internal/core/memory"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/types/decimal"
	"github.com/penstockdb/penstock/internal/core/types/jsonb"
	"github.com/penstockdb/penstock/internal/core/vector"
)

// shape is a kind of column, and the most bits that a row of a large chunk of it may take.
type shape struct {
	name  string
	t     types.Type
	bits  float64
	value func(r *rand.Rand, row int) types.Value
}

func wordShape(name string, bits float64, word func(r *rand.Rand, row int64) int64) shape {
	return shape{name, types.Int8, bits, func(r *rand.Rand, row int) types.Value { return types.WordValue(word(r, int64(row))) }}
}

func floatShape(name string, t types.Type, bits float64, float func(r *rand.Rand) float64) shape {
	return shape{name, t, bits, func(r *rand.Rand, _ int) types.Value { return types.FloatValue(float(r)) }}
}

func textShape(name string, bits float64, text func(r *rand.Rand) string) shape {
	return shape{name, types.Text, bits, func(r *rand.Rand, _ int) types.Value { return types.BytesValue(text(r)) }}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func document(text string) types.Value {
	v, err := jsonb.Parse(text)
	if err != nil {
		panic(err)
	}
	return types.BytesValue(string(v))
}

func sentence(r *rand.Rand) (text string) {
	for range r.IntN(12) {
		text += pick(r, "the ", "quick ", "brown ", "fox ", "jumps ", "over ", "größer ", "\xff\x00", "a ")
	}
	return text
}

func someItems(r *rand.Rand, item func() types.Value) []types.Value {
	items := make([]types.Value, r.IntN(5))
	for i := range items {
		items[i] = pick(r, item(), item(), item(), types.Null)
	}
	return items
}

var pair = types.RecordOf([]types.Field{{Name: "n", Type: types.Int4}, {Name: "tags", Type: types.ArrayOf(types.Text)}})

func pairValue(r *rand.Rand) types.Value {
	tags := someItems(r, func() types.Value { return types.BytesValue(pick(r, "a", "b", "")) })
	return types.RecordValue([]types.Value{types.WordValue(r.Int64N(9)), pick(r, types.ArrayValue(tags), types.Null)})
}

var shapes = []shape{
	wordShape("constant", 0.1, func(*rand.Rand, int64) int64 { return -7 }),
	wordShape("serial", 0.1, func(_ *rand.Rand, row int64) int64 { return 1e12 + 3*row }),
	wordShape("small", 5.1, func(r *rand.Rand, _ int64) int64 { return r.Int64N(32) - 16 }),
	wordShape("drifting", 10, func(r *rand.Rand, row int64) int64 { return row*row/64 + r.Int64N(16) }),
	wordShape("whole seconds", 17.1, func(r *rand.Rand, _ int64) int64 { return 8e14 + r.Int64N(86400)*1e6 }),
	wordShape("huge steps", 2.1, func(r *rand.Rand, _ int64) int64 { return math.MinInt64 + r.Int64N(4)<<62 }),
	wordShape("runs", 1, func(_ *rand.Rand, row int64) int64 { return row / 200 * 2654435761 % 1000003 }),
	wordShape("few and wide", 2.1, func(r *rand.Rand, _ int64) int64 { return pick[int64](r, math.MinInt64, 3, math.MaxInt64) }),
	wordShape("noise", 64.1, func(r *rand.Rand, _ int64) int64 { return int64(r.Uint64()) }),
	wordShape("rising width", 64.1, func(r *rand.Rand, row int64) int64 { return int64(r.Uint64() >> (row / 128 % 64)) }),
	floatShape("prices", types.Float8, 17.1, func(r *rand.Rand) float64 { return float64(r.IntN(100000)-500) / 100 }),
	floatShape("readings", types.Float4, 10.1, func(r *rand.Rand) float64 { return float64(float32(r.IntN(1000)) / 10) }),
	floatShape("prices and odd ones", types.Float8, 20, func(r *rand.Rand) float64 {
		if r.IntN(50) == 0 {
			return pick(r, math.NaN(), math.Inf(-1), math.Copysign(0, -1), math.Pi, 1e300)
		}
		return float64(r.IntN(100000)) / 100
	}),
	floatShape("normal", types.Float8, 64.1, (*rand.Rand).NormFloat64),
	{"one scale", types.Numeric, 10.1, func(r *rand.Rand, _ int) types.Value {
		return types.DecimalValue(decimal.New(r.Int64N(1000), 2))
	}},
	{"many scales", types.Numeric, 8, func(r *rand.Rand, _ int) types.Value {
		return types.DecimalValue(decimal.New(r.Int64N(30)*10, r.IntN(3)))
	}},
	textShape("categories", 2.1, func(r *rand.Rand) string { return pick(r, "", "a", "ab", "é") }),
	textShape("prose", 70, sentence),
	textShape("long and repeated", 16, func(r *rand.Rand) string { return fmt.Sprint(r.IntN(200), strings.Repeat("-", 200)) }),
	textShape("digests", 129, func(r *rand.Rand) string { return string(As[byte]([]uint64{r.Uint64(), r.Uint64()})) }),
	{"lists", types.ArrayOf(types.Int4), 25, func(r *rand.Rand, _ int) types.Value {
		return types.ArrayValue(someItems(r, func() types.Value { return types.WordValue(r.Int64N(100)) }))
	}},
	{"matrices", types.ArrayOf(types.Int4), 20, func(r *rand.Rand, row int) types.Value {
		items := []types.Value{types.WordValue(1), types.WordValue(r.Int64N(4))}
		if row < 3000 && row%700 != 699 {
			return types.ArrayValue(items)
		}
		return types.Shaped([]types.Dimension{{Lower: r.IntN(2), Length: 2}, {Lower: 1, Length: 1}}, items).Value()
	}},
	{"records", pair, 16, func(r *rand.Rand, _ int) types.Value { return pairValue(r) }},
	{"lists of records", types.ArrayOf(pair), 42, func(r *rand.Rand, _ int) types.Value {
		return types.ArrayValue(someItems(r, func() types.Value { return pairValue(r) }))
	}},
	{"events", types.JSONB, 24, func(r *rand.Rand, row int) types.Value {
		return document(fmt.Sprintf(`{"user": {"id": %d, "paid": %v}, "price": %d.50, "kind": %q, "tags": [%d]}`,
			row, r.IntN(2) == 0, r.IntN(100), pick(r, "view", "buy"), r.IntN(4)))
	}},
	{"untidy documents", types.JSONB, 120, func(r *rand.Rand, row int) types.Value {
		value := func() string {
			return pick(r, "1", "1.0", "1e40", "null", `"1"`, "[]", "{}", `{"a": 0.10}`, fmt.Sprint(row))
		}
		return document(pick(r, value(), fmt.Sprintf(`{"a": %s, "": {"a": %s}, "k%d": 0}`, value(), value(), r.IntN(900))))
	}},
}

func (s shape) generate(r *rand.Rand, rows int, nullShare float64) []types.Value {
	values := make([]types.Value, rows)
	for i := range values {
		values[i] = s.value(r, i)
		if r.Float64() < nullShare {
			values[i] = types.Null
		}
	}
	return values
}

// same lets the members of a JSON object lie in another order, which no one can see.
func (s shape) same(a, b types.Value) bool {
	return a == b || s.t.Is(types.KindJSONB) && !a.Null && !b.Null && jsonb.Value(a.Bytes).String() == jsonb.Value(b.Bytes).String()
}

func encode(b Builder, t types.Type, values []types.Value) ([]byte, Summary) {
	for some := range slices.Chunk(values, vector.BatchSize) {
		batch := vector.NewBuilder(t)
		for _, value := range some {
			batch.AppendValue(value)
		}
		b.Append(batch.Vector())
	}
	return Finish(b, Options{Compress: true, Lasting: true})
}

// randomSpan is a run of rows, or any share of those.
func randomSpan(r *rand.Rand, rows int) Span {
	span := Span{First: r.IntN(rows) &^ pick(r, 0, 63)}
	span.Len = 1 + r.IntN(min(rows-span.First, vector.BatchSize))
	if share := pick(r, 1, 1, 0.98, 0.5, 0.1, 0.005); share < 1 {
		span.Offsets = slices.DeleteFunc(slices.Clone(vector.AllRows(span.Len)), func(uint32) bool { return r.Float64() > share })
		span.Len = len(span.Offsets)
	}
	return span
}

func TestChunksGiveBackTheirValues(t *testing.T) {
	cache := NewCache(memory.NewBudget(1 << 30))
	for i, s := range shapes {
		// One builder and one reader serve all the chunks, as they do in a table.
		r, builder, reader, shared := rand.New(rand.NewPCG(uint64(i), 1)), NewBuilder(s.t), new(Reader), new(SharedDictionary)
		for _, rows := range []int{1, 9, 255, 513, 2500, 4097} {
			for _, nullShare := range []float64{0, pick(r, 0.1, 0.1, 0.99, 1)} {
				values := s.generate(r, rows, nullShare)
				data, summary := encode(builder, s.t, values)
				column, err := Parse(data, s.t, rows)
				if err != nil {
					t.Fatalf("%s, %d rows: %v", s.name, rows, err)
				}
				checkSummary(t, s, summary, values)
				for range 24 {
					reader.Open(column, s.t, pick(r, Use{}, Use{Rows: rows}, Use{Rows: rows, Dictionary: shared, Cache: cache}))
					span := randomSpan(r, rows)
					v := reader.Read(span)
					for at := range span.Len {
						if got, want := v.Value(at), values[span.Row(at)]; !s.same(got, want) {
							t.Fatalf("%s: row %d of %d is %v, want %v", s.name, span.Row(at), rows, got, want)
						}
					}
					if row := r.IntN(rows); !s.same(column.Value(s.t, row), values[row]) {
						t.Fatalf("%s: row %d of %d alone is %v, want %v", s.name, row, rows, column.Value(s.t, row), values[row])
					}
				}
			}
		}
	}
}

func checkSummary(t *testing.T, s shape, summary Summary, values []types.Value) {
	nulls := 0
	for row, v := range values {
		switch {
		case v.Null:
			nulls++
		case summary.HasBounds && (types.Compare(s.t, v, summary.Min) < 0 || types.Compare(s.t, v, summary.Max) > 0):
			t.Fatalf("%s: %v is not from %v to %v", s.name, v, summary.Min, summary.Max)
		case summary.Sorted && row > 0 && types.Compare(s.t, values[row-1], v) > 0:
			t.Fatalf("%s: row %d is out of order", s.name, row)
		}
	}
	if summary.Nulls != nulls {
		t.Fatalf("%s: %d NULLs, want %d", s.name, summary.Nulls, nulls)
	}
}

func TestChunksAreSmall(t *testing.T) {
	const rows = 8192
	for _, s := range shapes {
		data, _ := encode(NewBuilder(s.t), s.t, s.generate(rand.New(rand.NewPCG(1, 2)), rows, 0))
		if bits := 8 * float64(len(data)) / rows; bits > s.bits {
			t.Errorf("a row of %s takes %.1f bits, want at most %v", s.name, bits, s.bits)
		}
	}
}

func TestStringsOutgrowTheirDictionary(t *testing.T) {
	values := make([]types.Value, maxEntries+5000)
	for i := range values {
		values[i] = types.Value{Bytes: fmt.Sprint("customer number ", i)}
	}
	values[3], values[len(values)-3] = types.Null, types.Null
	data, _ := encode(NewBuilder(types.Text), types.Text, values)
	column, err := Parse(data, types.Text, len(values))
	if err != nil {
		t.Fatal(err)
	}
	for row, want := range values {
		if got := column.Value(types.Text, row); got != want {
			t.Fatalf("row %d is %v, want %v", row, got, want)
		}
	}
}

// TestUnpackingMatchesItsGoTwin covers every width, with and without a slope and a step, from any place.
func TestUnpackingMatchesItsGoTwin(t *testing.T) {
	const n = 200
	r := rand.New(rand.NewPCG(3, 4))
	bits := Aligned(8*n + overread)
	for i := range bits {
		bits[i] = byte(r.Uint32())
	}
	for width := uint32(1); width <= maxPackedWidth; width++ {
		for range 8 {
			f := frame{base: pick(r, 0, r.Int64()), slope: pick(r, 0, -r.Int64()), width: width}
			l := &frames{step: pick(r, 1, 1000, r.Int64()), shift: oneFrameShift, frames: []frame{f}, bits: bits}
			span := Span{First: r.IntN(n / 2), Len: 1 + r.IntN(n/2)}
			got, want, codes := make([]int64, span.Len), make([]int64, span.Len), make([]uint32, span.Len)
			l.read(got, span, nil)
			unpackGo(want, l.loadable(&f), &f, l.step, span.First)
			if !slices.Equal(got, want) {
				t.Fatalf("%+v by %d at %v: %v, want %v", f, l.step, span, got, want)
			}
			l.frames[0].slope = 0
			scattered := randomSpan(r, n)
			got = make([]int64, scattered.Len)
			l.read(got, scattered, new([]int64))
			for i, value := range got {
				if value != l.at(scattered.Row(i)) {
					t.Fatalf("%+v by %d at %v: %v", f, l.step, scattered, got)
				}
			}
			l.step, l.frames[0] = 1, frame{width: width}
			if l.readCodes(codes, span, new([]int64)) && !slices.EqualFunc(codes, vector.AllRows(span.Len), func(code, i uint32) bool {
				return int64(code) == l.at(span.First+int(i))
			}) {
				t.Fatalf("codes of %d bits at %v: %v", width, span, codes)
			}
		}
	}
}

func TestDivisionMatchesItsGoTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for exponent := range maxExponent + 1 {
		d := decimalFloats{divisor: math.Pow10(exponent), single: exponent%2 == 0}
		integers := []int64{0, maxDecimalInteger - 1, 1 - maxDecimalInteger}
		for range 61 {
			integers = append(integers, (r.Int64N(2*maxDecimalInteger)-maxDecimalInteger)>>r.IntN(52))
		}
		words := slices.Clone(integers)
		for i := range divideGroups(words, d.divisor, d.single) {
			if words[i] != d.word(integers[i]) {
				t.Fatalf("%d over %v is %x, want %x", integers[i], d.divisor, words[i], d.word(integers[i]))
			}
		}
	}
}

func TestCacheGivesItsMemoryBack(t *testing.T) {
	const rows = 4096
	prose := textShape("prose", 0, sentence).generate(rand.New(rand.NewPCG(7, 8)), rows, 0)
	data, _ := encode(NewBuilder(types.Text), types.Text, prose)
	column, err := Parse(data, types.Text, rows)
	if err != nil {
		t.Fatal(err)
	}
	budget := memory.NewBudget(8 << 20)
	cache := NewCache(budget)
	var reader Reader
	reader.Open(column, types.Text, Use{Rows: rows, Cache: cache})
	for scan, wanted := range []int{0, 1} {
		reader.Read(Span{Len: rows})
		if cache.held.Len() != wanted {
			t.Fatalf("after %d scans the cache has %d chunks", scan+1, cache.held.Len())
		}
	}
	query := budget.Reserve()
	if err := query.Resize(budget.Limit() - 1); err != nil || cache.held.Len() != 0 {
		t.Errorf("a query that wanted all the memory got %v, and left %d chunks", err, cache.held.Len())
	}
	if got := reader.Read(Span{First: 9, Len: 1}).Value(0); got != prose[9] {
		t.Errorf("then a row is %v, want %v", got, prose[9])
	}
}

func TestGrowingQueryTakesTheTextThatItHasNotRead(t *testing.T) {
	const rows = 4096
	budget := memory.NewBudget(1 << 30)
	cache := NewCache(budget)
	prose := textShape("prose", 0, sentence).generate(rand.New(rand.NewPCG(7, 8)), rows, 0)
	var readers [2]Reader
	for i := range readers {
		data, _ := encode(NewBuilder(types.Text), types.Text, prose)
		column, err := Parse(data, types.Text, rows)
		if err != nil {
			t.Fatal(err)
		}
		readers[i].Open(column, types.Text, Use{Rows: rows, Cache: cache})
	}
	for _, query := range []struct {
		name                   string
		reads, megabytes, kept int
	}{
		{"the first scan", 2, 0, 0}, {"the second scan", 2, 0, 2}, {"a small query", 0, 1, 2}, {"a large one", 1, 100, 1},
		{"a scan", 2, 0, 1}, {"another", 2, 0, 2}, {"one as large as before", 0, 100, 2}, {"a larger one", 0, 200, 0},
	} {
		account := budget.OpenInTurn(t.Context(), nil)
		for i := range query.reads {
			readers[i].Read(Span{Len: rows})
		}
		reserved := account.Reserve()
		if err := reserved.Resize(int64(query.megabytes) << 20); err != nil || cache.held.Len() != query.kept {
			t.Fatalf("%s left %d chunks, want %d: %v", query.name, cache.held.Len(), query.kept, err)
		}
		account.Close()
	}
}

func TestSymbolsDecodeWhereverAnEscapeFalls(t *testing.T) {
	var symbols symbolTable
	for code := range escape {
		symbols.words[code], symbols.lengths[code] = uint64(code)*0x0101010101010101, uint8(1+code%maxSymbolBytes)
	}
	symbols.lengths[escape] = 1
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		var codes, want []byte
		for rarity, n := 1+random.IntN(40), random.IntN(100); n > 0; n-- {
			if code := byte(random.IntN(256)); code == escape || random.IntN(rarity) == 0 {
				codes, want = append(codes, escape, code), append(want, code)
			} else {
				codes, want = append(codes, code), append(want, slices.Repeat([]byte{code}, int(symbols.lengths[code]))...)
			}
		}
		got := make([]byte, len(want)+maxSymbolBytes)
		if symbols.decode(got, codes); !slices.Equal(got[:len(want)], want) {
			t.Fatalf("%v decodes to %v, want %v", codes, got[:len(want)], want)
		}
	}
}

const damagedRows = 1100

func intactChunk(kind int) []byte {
	s := shapes[kind]
	data, _ := encode(NewBuilder(s.t), s.t, s.generate(rand.New(rand.NewPCG(9, 1)), damagedRows, float64(kind%2)/10))
	return data
}

// readIfAccepted holds that a chunk which Parse accepts can be read without a fault.
func readIfAccepted(t *testing.T, kind uint8, data []byte) {
	aligned, of := Aligned(len(data)), shapes[int(kind)%len(shapes)].t
	copy(aligned, data)
	column, err := Parse(aligned, of, damagedRows)
	if err != nil {
		return
	}
	var reader Reader
	reader.Open(column, of, Use{Rows: damagedRows, Dictionary: new(SharedDictionary)})
	for _, span := range []Span{{Len: damagedRows}, {First: 7, Len: 9, Offsets: []uint32{0, 1, 2, 3, 5, 8, 13, 500, 1092}}} {
		if v := reader.Read(span); v.Len != span.Len {
			t.Errorf("%d rows, want %d", v.Len, span.Len)
		}
	}
}

func TestDamagedChunksAreRefusedOrRead(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for kind := range shapes {
		intact := intactChunk(kind)
		for range 200 {
			data := slices.Clone(intact)
			// Most of what decides the layout lies near the start.
			data[r.IntN(min(len(data), pick(r, 16, 200, len(data))))] ^= byte(1 + r.IntN(255))
			readIfAccepted(t, uint8(kind), data[:pick(r, len(data), len(data), len(data), r.IntN(len(data)))])
		}
	}
}

func FuzzParse(f *testing.F) {
	for kind := range shapes {
		f.Add(uint8(kind), intactChunk(kind))
	}
	f.Fuzz(readIfAccepted)
}

// FuzzRoundTrip reads the same bytes as integers, floats and text, repeated so that every encoding has its chance.
func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("some words, and some more words\x00\xff\xff"), uint8(3))
	f.Add(As[byte]([]float64{1.5, 2.25, math.Inf(1)}), uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, run uint8) {
		aligned := Aligned(len(data) + 1)
		copy(aligned, data)
		words := As[int64](aligned)
		for _, of := range []types.Type{types.Int8, types.Float8, types.Bytea} {
			values := make([]types.Value, 1500)
			for i := range values {
				values[i].Word = words[i/(1+int(run))%len(words)] + int64(i)*int64(run&1)
				if !of.InWord() {
					values[i] = types.BytesValue(fmt.Sprintf("%s%d", data[i%(len(data)+1):], i>>(run&7)))
				}
			}
			chunk, _ := encode(NewBuilder(of), of, values)
			column, err := Parse(chunk, of, len(values))
			if err != nil {
				t.Fatal(err)
			}
			var reader Reader
			reader.Open(column, of, Use{Rows: len(values)})
			v := reader.Read(Span{Len: len(values)})
			for i, want := range values {
				if v.Value(i) != want {
					t.Fatalf("row %d as %s is %v, want %v", i, of, v.Value(i), want)
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const rows = 16 * vector.BatchSize
	for _, s := range shapes {
		r := rand.New(rand.NewPCG(1, 1))
		data, _ := encode(NewBuilder(s.t), s.t, s.generate(r, rows, 0))
		column, _ := Parse(data, s.t, rows)
		for _, share := range []float64{1, 0.95, 0.3, 0.03} {
			span := Span{Len: vector.BatchSize}
			if share < 1 {
				span.Offsets = slices.DeleteFunc(slices.Clone(vector.AllRows(span.Len)), func(uint32) bool { return r.Float64() > share })
				span.Len = len(span.Offsets)
			}
			b.Run(fmt.Sprint(s.name, "/", share), func(b *testing.B) {
				var reader Reader
				reader.Open(column, s.t, Use{Rows: rows})
				for b.Loop() {
					span.First = (span.First + vector.BatchSize) % rows
					reader.Read(span)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*span.Len), "ns/row")
			})
		}
	}
}
