package cli

// #include <malloc.h>
import "C"

// returnFreedBlocks makes malloc give large blocks back to the system as they are freed. By default it learns to keep up to 64 MB
// for each thread, which the SQL parser would fill and no budget counts.
func returnFreedBlocks() { C.mallopt(C.M_MMAP_THRESHOLD, 256<<10) }
