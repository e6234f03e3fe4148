// Package test holds the end-to-end tests, which run a real server and talk to it over the protocol.
//
// Each file in sql/ is a script: statements, each ending in a semicolon at the end of a line, and after
// each its answer on lines that start with "-->". Write the statements, and record the answers:
//
//	go test ./test -run 'Scripts/NAME' -record postgresql://postgres@127.0.0.1/postgres
//	go test ./test -run 'Scripts/NAME' -record penstock
//
// Record from PostgreSQL 16 wherever it can run the script. In a script recorded that way, a statement
// with the comment "-- penstock" above it is run only by Penstock, and its answer is Penstock's.
//
// Rows are sorted unless the query has an ORDER BY, which must then fix their order. Each script runs
// three times on a new database: as it is, with the rules off, and in tiny batches. EXPLAIN is compared
// only in the first. $TMP stands for a folder that the script may write to, and $DATA for testdata/.
package test
