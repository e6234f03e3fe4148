// Package clients runs real client programs against a built server: make test-clients.
//
// Each client does the same on Penstock and on PostgreSQL, and prints what it sees. The two must agree.
// The tests have the build tag "clients", since they install the programs that they run.
package clients
