// Package trace replays many applications: from a Hadoop SLS trace, from a DynoYARN workload, or
// from a seeded generator. All three stream, so that memory follows the applications that are
// running and not the length of the trace.
package trace

import (
	"time"

	"allocbench/internal/master/tasks"
	"allocbench/workloads"
	"allocbench/workloads/mapreduce"
)

// App is one application of a trace. A replay only reads it.
type App struct {
	workloads.Submission
	Kind   Kind
	Stages []Stage
}

// Kind says which master runs an application's stages.
type Kind uint8

const (
	// Staged starts each stage when every task of the one before has ended.
	Staged Kind = iota
	// MapReduce has maps, reduces or both, told apart by their priority.
	MapReduce
	// Generated is MapReduce whose reducers wait for all maps unless slow start is set, since the
	// load of a mix counts no time that they spend idle.
	Generated
)

// The parts of an application.
type (
	Stage = []Group
	Group = tasks.Group
	Run   = tasks.Run
)

// SLS gives its two stages MapReduce's priorities.
const (
	mapPriority    = mapreduce.MapPriority
	reducePriority = mapreduce.ReducePriority
)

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
