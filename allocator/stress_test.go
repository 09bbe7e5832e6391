package allocator_test

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// TestGrantsAndReleasesUnderStress runs workers and owners on goroutines of their own, with mixed
// sizes on a tight cluster so that limits bind and nodes get reserved.
func TestGrantsAndReleasesUnderStress(t *testing.T) {
	const rounds, wave = 150, 5
	for _, batch := range []int{1, 4} {
		t.Run(fmt.Sprint("batch ", batch), func(t *testing.T) {
			config := configure(t, "root.a.maximum-capacity=60", "root.b.ordering-policy=fair", "root.b.minimum-user-limit-percent=40")
			r := newRig(t, config, allocator.Async{Workers: 3, Batch: batch}, 4, 5, 6, 4, 5, 6)
			for i := range 6 {
				r.submit([]string{"a", "b"}[i%2], fmt.Sprint("user", i%3), 0, 1)
			}
			var stop atomic.Bool
			var workers, owners sync.WaitGroup
			for number := range r.workers {
				workers.Go(func() {
					for !stop.Load() {
						r.visit(number, 8)
						if err := r.overLimit(0); err != nil {
							t.Error(err)
						}
						runtime.Gosched()
					}
				})
			}
			for i, app := range r.apps {
				owners.Go(func() {
					seen := map[cluster.ContainerID]bool{}
					for round := 1; round <= rounds && !t.Failed(); round++ {
						for ask(app, wave, int64(1+i%3)); len(seen) < round*wave && !t.Failed(); runtime.Gosched() {
							granted := app.Collect(0, nil)
							for _, c := range granted {
								if seen[c.ID()] {
									t.Errorf("container %x was delivered twice", c.ID())
								}
								seen[c.ID()] = true
							}
							app.Release(granted, nil)
						}
					}
					if len(seen) != rounds*wave {
						t.Errorf("%s asked for %d containers and got %d", app.Name, rounds*wave, len(seen))
					}
				})
			}
			owners.Wait()
			stop.Store(true)
			workers.Wait()
			r.visit(0, 20) // drops reservations that are no longer wanted
			must(t, r.cluster.Audit())
			if used := r.cluster.Root().Usage[0].Used(); !used.IsZero() {
				t.Errorf("%v is still in use", used)
			}
		})
	}
}

func TestAGrantAllocatesNothing(t *testing.T) {
	for _, batch := range []int{1, 8} {
		r := newRig(t, configure(t), allocator.Async{Workers: 1, Batch: batch}, 8, 8, 8, 8)
		app := r.submit("a", "ann", 0, 1)
		asks := []cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: slot}, Count: 16}}
		var granted []*cluster.Container
		allocations := testing.AllocsPerRun(20, func() {
			app.SetAsks(asks)
			r.visit(0, 20)
			granted = app.Collect(0, granted[:0])
			app.Release(granted, nil)
		})
		if len(granted) != 16 || allocations != 0 {
			t.Errorf("batch %d: %d grants took %v allocations, want 16 and 0", batch, len(granted), allocations)
		}
	}
}

func TestABatchRelaxesOrderByLessThanItsSize(t *testing.T) {
	for _, batch := range []int{1, 2, 5} {
		r := newRig(t, configure(t), allocator.Async{Workers: 1, Batch: batch}, 20, 20, 20, 20, 20, 20)
		a, b := r.submit("a", "ann", 50, 1), r.submit("b", "bob", 50, 1)
		widest := 0
		for r.held() < 100 {
			r.visit(0, 1)
			gap := len(a.Containers(nil)) - len(b.Containers(nil))
			widest = max(widest, gap, -gap)
		}
		// In exact order the two queues are never more than one container apart.
		if widest != batch {
			t.Errorf("batch %d: equal queues came to be %d containers apart", batch, widest)
		}
	}
}
