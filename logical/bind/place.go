package bind

// place is a part of a statement in which an expression stands, and says what may be used there.
type place struct {
	// name completes "... are not allowed in".
	name                      string
	aggregates, windows, sets bool
	noSubqueries              bool
}

var (
	inSelect    = place{name: "SELECT", aggregates: true, windows: true, sets: true}
	inOrderBy   = place{name: "ORDER BY", aggregates: true, windows: true, sets: true}
	inDistinct  = place{name: "DISTINCT ON", aggregates: true, windows: true, sets: true}
	inGroupBy   = place{name: "GROUP BY", sets: true}
	inHaving    = place{name: "HAVING", aggregates: true}
	inWindow    = place{name: "window definitions", aggregates: true, sets: true}
	inFrame     = place{name: "window frames"}
	inFilter    = place{name: "FILTER"}
	inWhere     = place{name: "WHERE"}
	inJoin      = place{name: "JOIN conditions"}
	inFrom      = place{name: "FROM clause of their own query level"}
	inFunction  = place{name: "functions in FROM", sets: true}
	inLimit     = place{name: "LIMIT"}
	inOffset    = place{name: "OFFSET"}
	inValues    = place{name: "VALUES"}
	inOnlyRow   = place{name: "VALUES", sets: true}
	inUpdate    = place{name: "UPDATE"}
	inMergeWhen = place{name: "MERGE WHEN conditions"}
	inReturning = place{name: "RETURNING"}
	inDefault   = place{name: "DEFAULT expressions", noSubqueries: true}
	inArgument  = place{name: "arguments of a table function", noSubqueries: true}
)
