// Package trace replays many applications: from a Hadoop SLS trace, from a DynoYARN workload, or
// from a seeded generator. All three stream, so that memory follows the applications that are
// running and not the length of the trace.
package trace

import (
	"math"
	"math/rand/v2"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// App is one application of a trace. A replay only reads it.
type App struct {
	workloads.Submission
	// Stages run one after another: each starts when every task of the one before has ended.
	Stages []Stage
}

// Stage is the groups of tasks that may run side by side, in order of Delay.
type Stage []Group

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

// The priorities that MapReduce and SLS give their two stages.
const (
	mapPriority    = 20
	reducePriority = 10
)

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

func (g *Group) add(count int, runFor time.Duration) {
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
	return wholeMillis(float64(run.For) * factor), true
}

// wholeMillis rounds to what a trace file can hold, which also hides the last bits of floating-point
// arithmetic, in which processors differ.
func wholeMillis(nanos float64) time.Duration {
	return max(time.Millisecond, time.Duration(nanos).Round(time.Millisecond))
}

// Jobs yields jobs in order of submission. Next returns io.EOF after the last.
type Jobs interface {
	Next() (*App, error)
}

// Summary is what a whole trace holds.
type Summary struct {
	Apps       int64
	Containers int64         // task containers
	Span       time.Duration // from the start to the last submission
	Serial     time.Duration // how long its tasks would take one at a time; at most workloads.Never
	Queues     []string      // as the trace names them, sorted; empty stands for no name
}
