package pages

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func adviseHuge(memory []byte) {
	skip := -uintptr(unsafe.Pointer(&memory[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(memory[skip:], unix.MADV_HUGEPAGE) // only advice, which a kernel may lack
}
