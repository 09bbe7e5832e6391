// Package tasks is what masters share that run one task in each container: groups of tasks, the
// asking and launching for them, and the simplest such master.
package tasks

import (
	"math"
	"math/rand/v2"
	"time"

	"allocbench/allocator/cluster"
)

// Group is tasks that one ask covers.
type Group struct {
	Priority int32
	Size     cluster.Resources
	Delay    time.Duration // from the start of the stage to the ask
	Prefer   []cluster.NodeID
	Runs     []Run // in the order in which they are launched
	// Skew, if positive, multiplies each task's time by a log-normal factor with a mean of 1 and
	// this sigma. The factors follow from Seed, so that they need not be stored.
	Skew float64
	Seed uint64
}

// Run is a number of tasks that run equally long.
type Run struct {
	Count int
	For   time.Duration
}

// Tasks counts the group's tasks.
func (g *Group) Tasks() int {
	total := 0
	for _, run := range g.Runs {
		total += run.Count
	}
	return total
}

// Add appends tasks that run equally long.
func (g *Group) Add(count int, runFor time.Duration) {
	if last := len(g.Runs) - 1; last >= 0 && g.Runs[last].For == runFor {
		g.Runs[last].Count += count
		return
	}
	g.Runs = append(g.Runs, Run{count, runFor})
}

// RunTimes hands out the run times of a group's tasks, one by one.
type RunTimes struct {
	runs   []Run
	used   int // of runs[0]
	skew   float64
	random *rand.Rand
}

// RunTimes starts at the group's first task.
func (g *Group) RunTimes() RunTimes {
	times := RunTimes{runs: g.Runs, skew: g.Skew}
	if g.Skew > 0 {
		times.random = rand.New(rand.NewPCG(g.Seed, 0))
	}
	return times
}

// Next returns the next task's run time, and false after the last.
func (t *RunTimes) Next() (time.Duration, bool) {
	if len(t.runs) == 0 {
		return 0, false
	}
	run := t.runs[0]
	if t.used++; t.used == run.Count {
		t.runs, t.used = t.runs[1:], 0
	}
	if t.random == nil {
		return run.For, true
	}
	factor := math.Exp(t.skew * (t.random.NormFloat64() - t.skew/2))
	return WholeMillis(float64(run.For) * factor), true
}

// WholeMillis rounds to what a trace file can hold, which also hides the last bits of floating-point
// arithmetic, in which processors differ.
func WholeMillis(nanos float64) time.Duration {
	return max(time.Millisecond, time.Duration(nanos).Round(time.Millisecond))
}
