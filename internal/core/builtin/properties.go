package builtin

// Properties is what the optimizer may assume of a function, beside its volatility and strictness. No rule looks at a
// function's name, so an extension that shares the name of a built-in is never mistaken for it. The zero value
// promises nothing.
type Properties struct {
	Operation Operation
	// Monotonic says that the result never falls as the last argument grows and the others stay the same.
	Monotonic bool
	// Reads narrows down what a stable function depends on.
	Reads Dependency
	// Cost is about how many nanoseconds a row takes, where a sum takes one. It is 0 if nobody has said.
	Cost float64
	// Selectivity is the share of rows for which a boolean function is expected to be true, or 0 if that is unknown.
	Selectivity float64
}

// Operation names a computation whose laws some rule knows. Many overloads and spellings share one.
type Operation uint8

// The operations.
const (
	// Arithmetic on numbers, times and intervals. With one argument, Add and Subtract are the signs.
	Add Operation = iota + 1
	Subtract
	Multiply
	Divide
	Modulo
	Abs
	// Round rounds a number in any direction, to the digits that a second argument gives.
	Round

	// Extract and DateTrunc take the name of a field, and then a time.
	Extract
	DateTrunc
	// DateBin takes a stride, a time and an origin.
	DateBin
	// FormatTime takes a time and a template.
	FormatTime

	// Concat joins two texts.
	Concat
	// Like takes a text and a pattern, and minds case.
	Like
	// JSONPath takes a document and then keys or places, or an array of them. It gives what they lead to, as JSON or as text.
	JSONPath
	// JSONContains takes a jsonb document and a part that it may contain.
	JSONContains
	// Series gives the values from a first to a last, in steps of an optional third.
	Series

	// MakeRecord takes the fields of a record.
	MakeRecord
	// CollectArray is the aggregate that gives an array with an item for each row.
	CollectArray

	// RangeContains takes a range, and then a range or an element. RangeContainedBy takes them the other way round.
	RangeContains
	RangeContainedBy
	RangeOverlaps

	// UseSequence reads or moves a sequence, and so may see what another call in the same row did.
	UseSequence
	// NextSerial draws the default of a serial column. It sees no other such call.
	NextSerial
)

// Dependency is what a stable function reads beside its arguments.
type Dependency uint8

// The dependencies.
const (
	Anything Dependency = iota
	// TimeZone is the session's time zone alone.
	TimeZone
	// TextForms is the settings by which the arguments are printed. Texts and integers have none.
	TextForms
)

// Algebra says how an aggregate's result over some rows follows from its results over their parts.
type Algebra uint8

// The algebras. An aggregate without one can at best merge the states of its accumulators.
const (
	// Count adds its results, and gives 0 for no rows.
	Count Algebra = iota + 1
	// Sum adds its results.
	Sum
	// Mean is a Sum divided by a Count.
	Mean
	// Least and Greatest give one of their values, by the order of its type.
	Least
	Greatest
	// AnyValue gives one of its values.
	AnyValue
	// Associative combines its values by an associative and commutative operation, as bit_or does.
	Associative
)

// IsExtreme reports whether the aggregate is a minimum or a maximum.
func (a Algebra) IsExtreme() bool { return a == Least || a == Greatest }

// MergesItself reports whether the aggregate of partial results is the whole result, and one value gives itself.
func (a Algebra) MergesItself() bool { return a.IsExtreme() || a == AnyValue || a == Associative }
