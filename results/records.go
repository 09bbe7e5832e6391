package results

import "allocbench/internal/record"

// The types of a run's fields, and of theirs.
type (
	Cell       = record.Cell
	Summary    = record.Summary
	Stat       = record.Stat
	AppSummary = record.AppSummary
	Published  = record.Published
	Setting    = record.Setting
	Machine    = record.Machine
	Front      = record.Front
	Advice     = record.Advice
	FrontPoint = record.FrontPoint
	Target     = record.Target
	Seconds    = record.Seconds
	Trial      = record.Trial
	Outcome    = record.Outcome
	AppTrial   = record.AppTrial
	JobTrial   = record.JobTrial
	QueueTrial = record.QueueTrial
	Unserved   = record.Unserved
	Wait       = record.Wait
	Point      = record.Point
	Quantiles  = record.Quantiles
	Work       = record.Work
	Steady     = record.Steady
	Contention = record.Contention
	Cycle      = record.Cycle
	Usage      = record.Usage
	QueueUsage = record.QueueUsage
)

// The targets, the stock allocators, and the ways in which a trial ends.
const (
	Model    = record.Model
	Live     = record.Live
	Hadoop   = record.Hadoop
	Sync     = record.Sync
	Async    = record.Async
	Done     = record.Done
	Settled  = record.Settled
	Livelock = record.Livelock
	Deadline = record.Deadline
)
