package commit

import (
	"sync"
	"sync/atomic"
	"time"
)

// Handover returns how long one core takes to see what another has written. On a virtual machine
// that changes whenever the host moves the cores.
func Handover() time.Duration {
	const over = -1
	var ball atomic.Int64
	var players sync.WaitGroup
	start := time.Now()
	for player := range int64(2) {
		players.Go(func() {
			for pass := ball.Load(); pass != over; pass = ball.Load() {
				if pass%2 == player {
					ball.CompareAndSwap(pass, pass+1)
				}
			}
		})
	}
	time.Sleep(50 * time.Millisecond)
	passes, elapsed := ball.Swap(over), time.Since(start)
	players.Wait()
	return elapsed / time.Duration(max(1, passes))
}
