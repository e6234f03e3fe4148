package logical

// Query is a plan and the columns of it that the client gets.
type Query struct {
	Root Node
	// Result lists columns of Root in the client's order. A column may repeat.
	Result []*Column
	// IDs made the plan's columns; rewrites take new ones from it.
	IDs *IDs
	// Affected is where an INSERT, UPDATE or DELETE leaves its count of rows. It is nil for a SELECT.
	Affected *int64
}
