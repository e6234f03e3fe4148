package local

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback does not wait for the disk. A later sync reports any failure.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
