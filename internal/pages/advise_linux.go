package pages

import (
	"os"

	"golang.org/x/sys/unix"
)

func adviseHuge(memory []byte) { advise(memory, unix.MADV_HUGEPAGE) }

func adviseRelease(memory []byte) { advise(memory, unix.MADV_DONTNEED) }

func advise(memory []byte, advice int) {
	skip := -startOf(memory) % uintptr(os.Getpagesize())
	_ = unix.Madvise(memory[skip:], advice) // only advice, which a kernel may lack
}
