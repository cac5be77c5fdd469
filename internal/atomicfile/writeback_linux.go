package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk begin on a range. It waits for nothing, and leaves any error to the file's sync.
func startWriteback(f *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(f.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}
