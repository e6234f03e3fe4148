package logical

// Remote has another engine run a plan over its tables. The plan is no input, so no rewrite reaches it.
type Remote struct {
	Plan Node
	// Outer gives the values of the columns that Plan reads from an enclosing dependent join.
	Outer []Item
	// Rows is the estimate for Plan.
	Rows float64
}

func (n *Remote) Output() []*Column      { return n.Plan.Output() }
func (*Remote) Inputs() []Node           { return nil }
func (n *Remote) WithInputs([]Node) Node { return n }
func (n *Remote) String() string         { return "Remote (" + FormatExprs(n.Output()) + ")" }
