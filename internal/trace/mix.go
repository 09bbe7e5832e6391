package trace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"allocbench/allocator/cluster"
)

// Mix describes a generated trace. Its shapes are typical of batch clusters, but are not fitted to
// any one of them.
type Mix struct {
	// Span is the time over which applications arrive.
	Span time.Duration
	// Load is the memory-time that the jobs need, masters included, over what Memory has in Span.
	Load   float64
	Memory cluster.MB
	// Swing is how far the rate of arrivals rises and falls over a day, as a share of its mean.
	Swing float64

	Queues []Share[string]
	Users  int // in each queue
	Sizes  []Share[cluster.Resources]

	Master      cluster.Resources
	MasterStart time.Duration

	// Tasks and TaskTime are the medians over applications.
	Tasks, MaxTasks int
	TaskTime        time.Duration
}

// Share is one choice and how often it is made, relative to the others.
type Share[T any] struct {
	Value  T
	Weight float64
}

func (m Mix) check() error {
	switch {
	case m.Span <= 0 || m.Span > MaxSpan:
		return fmt.Errorf("span must be positive and at most %v", MaxSpan)
	case !(m.Load > 0 && m.Load <= 10):
		return errors.New("load must be above 0% and at most 1000%")
	case !(m.Swing >= 0 && m.Swing <= 0.9):
		return errors.New("swing must be from 0% to 90%")
	case m.Users < 1:
		return errors.New("users must be at least 1")
	case m.Tasks < 1 || m.MaxTasks < m.Tasks || m.MaxTasks > MaxTasks/2:
		return fmt.Errorf("containers must be at least 1, and max-containers from that to %d", MaxTasks/2)
	case m.TaskTime < time.Millisecond || m.TaskTime > day:
		return errors.New("task-time must be from 1ms to 24h")
	case m.MasterStart < 0 || m.MasterStart > day:
		return errors.New("a master must start within 24h")
	case m.Memory <= 0:
		return errors.New("the cluster has no memory to load")
	case !usable(m.Queues):
		return errors.New("a mix needs at least one queue, and a positive weight for each")
	case !usable(m.Sizes) || slices.ContainsFunc(m.Sizes, func(s Share[cluster.Resources]) bool { return s.Value.Memory <= 0 }):
		return errors.New("a mix needs at least one container size, and positive memory and weight for each")
	}
	return nil
}

func usable[T any](shares []Share[T]) bool {
	return len(shares) > 0 && !slices.ContainsFunc(shares, func(s Share[T]) bool { return !(s.Weight > 0 && s.Weight < 1e15) })
}

// timeOf returns when a given share of the arrivals is over. The day starts at its quietest.
func (m *Mix) timeOf(share float64) time.Duration {
	const radians = 2 * math.Pi / float64(day)
	arrivedBy := func(t float64) float64 { return t - m.Swing*math.Sin(t*radians)/radians }
	target := share * arrivedBy(float64(m.Span))
	millis := sort.Search(int(m.Span/time.Millisecond), func(ms int) bool {
		return arrivedBy(float64(ms)*float64(time.Millisecond)) >= target
	})
	return time.Duration(millis) * time.Millisecond
}
