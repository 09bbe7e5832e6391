package commit

import (
	"sync"
	"sync/atomic"
	"time"
)

// CoreLatency returns how long one core takes to see what another has written. On a virtual machine
// that changes whenever the host moves the cores.
func CoreLatency() time.Duration {
	const over = -1
	var turn atomic.Int64
	var threads sync.WaitGroup
	start := time.Now()
	for thread := range int64(2) {
		threads.Go(func() {
			for pass := turn.Load(); pass != over; pass = turn.Load() {
				if pass%2 == thread {
					turn.CompareAndSwap(pass, pass+1)
				}
			}
		})
	}
	time.Sleep(50 * time.Millisecond)
	passes, elapsed := turn.Swap(over), time.Since(start)
	threads.Wait()
	return elapsed / time.Duration(max(1, passes))
}
