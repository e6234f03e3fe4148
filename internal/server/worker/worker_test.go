package worker_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/penstockdb/penstock/internal/core/sqlerr"
	"github.com/penstockdb/penstock/internal/core/types"
	"github.com/penstockdb/penstock/internal/core/vector"
	"github.com/penstockdb/penstock/internal/remote/arrowrows"
	"github.com/penstockdb/penstock/internal/remote/task"
	"github.com/penstockdb/penstock/internal/server/engine"
	"github.com/penstockdb/penstock/internal/server/worker"
	"github.com/penstockdb/penstock/udf"
)

type account struct {
	Name   string
	Amount int64
}

var doubled = udf.Map("doubled", func(a account) (account, error) {
	if a.Amount < 0 {
		panic("overdrawn")
	}
	return account{a.Name[:1] + ".", 2 * a.Amount}, nil
}, udf.Version("1"))

var columns = []types.Type{types.Text, types.Int8}

// input returns a task of doubled, after an edit, and its rows.
func input(t testing.TB, amounts []int64, edit func(*task.Task)) []byte {
	fields := []types.Field{{Name: "name", Type: types.Text}, {Name: "amount", Type: types.Int8}}
	op := &task.Operator{Name: "doubled", Version: "1", Inputs: [][]types.Field{fields}, Writes: fields,
		Reads: []task.Column{{Number: 0, Type: types.Text}, {Number: 1, Type: types.Int8}}}
	sent := task.Task{Protocol: task.Protocol, Input: columns, Stages: []task.Stage{{Operator: op}},
		Output: []task.Column{{Number: 2, Type: types.Text}, {Number: 3, Type: types.Int8}}}
	edit(&sent)
	var in bytes.Buffer
	err := json.NewEncoder(&in).Encode(sent)
	stream := arrowrows.NewWriter(&in, columns, columns)
	for part := range slices.Chunk(amounts, vector.BatchSize) {
		rows := vector.NewRows(columns)
		for _, amount := range part {
			rows.AppendRow([]types.Value{types.BytesValue(fmt.Sprint("Ada Lovelace ", amount)), types.WordValue(amount)})
		}
		if err == nil {
			err = stream.Write(rows.Batch())
		}
	}
	if err != nil || stream.Close() != nil {
		t.Fatal(err)
	}
	return in.Bytes()
}

func run(t testing.TB, in []byte, out io.Writer) error {
	registry, library, err := engine.Functions([]udf.Extension{doubled})
	if err != nil {
		t.Fatal(err)
	}
	return worker.Run(t.Context(), registry, library, bytes.NewReader(in), out)
}

func unchanged(*task.Task) {}

func TestAWorkerRunsItsTask(t *testing.T) {
	const count = 40_000
	var out bytes.Buffer
	if err := run(t, input(t, slices.Repeat([]int64{3}, count), unchanged), &out); err != nil {
		t.Fatal(err)
	}
	if greeting, _ := out.ReadString('\n'); greeting != task.Greeting {
		t.Fatalf("it greets with %q", greeting)
	}
	rows, err := arrowrows.NewReader(&out, columns)
	seen := 0
	for b := new(vector.Batch); b != nil && err == nil; b, err = rows.Next(vector.BatchSize) {
		for i := range b.Len {
			if b.Cols[0].Value(i).Bytes == "A." && b.Cols[1].Value(i).Word == 6 {
				seen++
			}
		}
	}
	if err != nil || seen != count {
		t.Errorf("%d rows are right: %v", seen, err)
	}
}

// aggregated adds a stage that groups the operator's rows by name, and calls an aggregate of their amounts.
func aggregated(name string) func(*task.Task) {
	return func(t *task.Task) {
		call := task.Call{Name: name, Signature: []types.Type{types.Int8}, Args: t.Output[1:], Result: types.Int8}
		t.Stages = append(t.Stages, task.Stage{Aggregate: &task.Aggregate{Keys: []int{2}, Calls: []task.Call{call}}})
		t.Output = []task.Column{t.Output[0], {Number: 4, Type: types.Int8}}
	}
}

func TestAWorkerAggregatesWhatItsOperatorGives(t *testing.T) {
	var out bytes.Buffer
	if err := run(t, input(t, []int64{3, 21, 5}, aggregated("max")), &out); err != nil {
		t.Fatal(err)
	}
	out.Next(len(task.Greeting))
	rows, err := arrowrows.NewReader(&out, columns)
	if err != nil {
		t.Fatal(err)
	}
	b, err := rows.Next(vector.BatchSize)
	if err != nil || b.Len != 1 || b.Cols[0].Value(0).Bytes != "A." || b.Cols[1].Value(0).Word != 42 {
		t.Errorf("got %+v: %v", b, err)
	}
}

func TestAWorkersFailureIsReported(t *testing.T) {
	whole := input(t, []int64{1}, unchanged)
	for want, in := range map[string][]byte{
		"38000 doubled panicked: overdrawn": input(t, []int64{-1}, unchanged),
		"55000 .* another version":          input(t, nil, func(t *task.Task) { t.Protocol++ }),
		"55000 .* another doubled":          input(t, nil, func(t *task.Task) { t.Stages[0].Operator.Version = "2" }),
		"55000 .* another tripled":          input(t, nil, func(t *task.Task) { t.Stages[0].Operator.Name = "tripled" }),
		"55000 .* another largest":          input(t, nil, aggregated("largest")),
		"08P01 the worker got no":           whole[:10],
		"XX001 invalid Arrow stream":        whole[:len(whole)-12],
	} {
		var e *sqlerr.Error
		if err := run(t, in, io.Discard); err != nil {
			e = task.ReportIn("Traceback:\n" + strings.TrimSpace(task.Report(err)) + " and more")
		}
		if e == nil || !regexp.MustCompile(want).MatchString(fmt.Sprint(e.Code, " ", e.Message)) {
			t.Errorf("got %v, not %s", e, want)
		}
	}
}

func BenchmarkTask(b *testing.B) {
	const count = 1_000_000
	in := input(b, slices.Repeat([]int64{12345}, count), unchanged)
	for b.Loop() {
		if err := run(b, in, io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}
