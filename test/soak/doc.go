// Package soak keeps a server under a mix of good and bad clients, and then checks that nothing was
// lost or leaked. By default it runs a short round; `make soak` runs the long one.
package soak
