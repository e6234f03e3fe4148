// Package providers tests aggregate providers and range sharing through a real server.
//
//	go test ./test/providers -run Random -seed 0 -seeds 500
package providers
