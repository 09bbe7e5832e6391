package sim

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Go's own clock moves in steps of up to 16 ms on Windows, which is thousands of grants.
var (
	kernel    = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel.NewProc("QueryPerformanceCounter")
	frequency = query(kernel.NewProc("QueryPerformanceFrequency"))
)

// monotonic returns the time since some fixed moment.
func monotonic() time.Duration {
	ticks := query(counter)
	return ticks/frequency*time.Second + ticks%frequency*time.Second/frequency
}

func query(procedure *windows.LazyProc) (value time.Duration) {
	_, _, _ = syscall.SyscallN(procedure.Addr(), uintptr(unsafe.Pointer(&value))) // documented never to fail
	return value
}
