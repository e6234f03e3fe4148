// Package peak checks that the built server keeps to --memory, by the process's anonymous resident memory.
// It needs Linux, some gigabytes of disk and some minutes, and runs with `make test-memory`.
package peak
