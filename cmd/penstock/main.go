// Penstock is the stock server, with the standard extensions alone.
package main

import "github.com/penstockdb/penstock"

func main() { penstock.Main() }
