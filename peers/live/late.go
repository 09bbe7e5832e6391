package live

import (
	"time"

	"allocbench/allocator"
)

// startingLate builds an allocator whose workers do nothing before fillStart.
func startingLate(build allocator.Factory) allocator.Factory {
	return func(site *allocator.Site) allocator.Allocator { return late{build(site).(allocator.Background)} }
}

type late struct{ allocator.Background }

func (l late) Workers() (workers []allocator.Worker) {
	for _, worker := range l.Background.Workers() {
		workers = append(workers, lateWorker{worker})
	}
	return workers
}

type lateWorker struct{ allocator.Worker }

func (w lateWorker) Step(now time.Duration) time.Duration {
	if now < fillStart {
		return fillStart
	}
	return w.Worker.Step(now)
}
