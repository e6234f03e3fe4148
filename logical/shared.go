package logical

// RelationID names a relation that is defined in one place of a plan and read in others.
type RelationID int32

// With computes Def at most once, for the Refs in Body, and gives the rows of Body.
type With struct {
	ID        RelationID
	Name      string
	Def, Body Node
	// DefCols are the columns of Def that Refs read, by position.
	DefCols []*Column
	// Materialized forbids merging Def into its readers.
	Materialized bool
	// Always runs Def even if nothing reads it, because it changes data.
	Always bool
}

// Recursive gives the rows of Seed, then runs Step until it gives none. A Ref in Step reads the rows of
// the round before.
type Recursive struct {
	ID         RelationID
	Name       string
	Seed, Step Node
	// SeedCols and StepCols feed Cols, by position.
	Cols, SeedCols, StepCols []*Column
	// Distinct drops rows that were given before: UNION rather than UNION ALL.
	Distinct bool
}

// Ref reads the relation of an enclosing With or Recursive.
type Ref struct {
	ID   RelationID
	Name string
	Cols []*Column
	// Ordinals gives each column's place in With.DefCols or Recursive.Cols.
	Ordinals []int
}

func (n *With) Output() []*Column      { return n.Body.Output() }
func (n *Recursive) Output() []*Column { return n.Cols }
func (n *Ref) Output() []*Column       { return n.Cols }

func (n *With) Inputs() []Node      { return []Node{n.Def, n.Body} }
func (n *Recursive) Inputs() []Node { return []Node{n.Seed, n.Step} }
func (*Ref) Inputs() []Node         { return nil }

func (n *With) WithInputs(in []Node) Node {
	c := *n
	c.Def, c.Body = in[0], in[1]
	return &c
}

func (n *Recursive) WithInputs(in []Node) Node {
	c := *n
	c.Seed, c.Step = in[0], in[1]
	return &c
}

func (n *Ref) WithInputs([]Node) Node { return n }
