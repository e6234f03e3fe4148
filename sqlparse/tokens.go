package sqlparse

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Tokens returns the tokens of a text that holds no NUL, without its comments.
func Tokens(text string) ([]*pg.ScanToken, error) {
	scanned, err := pg.Scan(text)
	if err != nil {
		return nil, parseError(text, err)
	}
	return slices.DeleteFunc(scanned.Tokens, func(t *pg.ScanToken) bool {
		return t.Token == pg.Token_SQL_COMMENT || t.Token == pg.Token_C_COMMENT
	}), nil
}
