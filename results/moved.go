package results

import "allocbench/internal/record"

// These have moved to internal/record.
type (
	Sample     = record.Sample
	Stat       = record.Stat
	Setting    = record.Setting
	Machine    = record.Machine
	Front      = record.Front
	FrontPoint = record.FrontPoint
	Seconds    = record.Seconds
	Trial      = record.Trial
	Outcome    = record.Outcome
	AppTrial   = record.AppTrial
	Point      = record.Point
	Wait       = record.Wait
	JobTrial   = record.JobTrial
	QueueTrial = record.QueueTrial
	Quantiles  = record.Quantiles
	Work       = record.Work
	Steady     = record.Steady
	Contention = record.Contention
	Cycle      = record.Cycle
	Usage      = record.Usage
	QueueUsage = record.QueueUsage
	AxisKind   = record.AxisKind
	Axis       = record.Axis
	Axes       = record.Axes
	Pair       = record.Pair
	Measure    = record.Measure
	Summary    = record.Summary
	AppSummary = record.AppSummary
	Timing     = record.Timing
	Ratio      = record.Ratio
	Target     = record.Target
	Cell       = record.Cell
	Published  = record.Published
)

const (
	ByVariant    = record.ByVariant
	BySweep      = record.BySweep
	ByContainers = record.ByContainers
	ByTarget     = record.ByTarget
	ByAllocator  = record.ByAllocator
	Model        = record.Model
	Live         = record.Live
	Hadoop       = record.Hadoop
	Sync         = record.Sync
	Async        = record.Async
	Alpha        = record.Alpha
	Done         = record.Done
	Settled      = record.Settled
	Livelock     = record.Livelock
	Deadline     = record.Deadline
)

var (
	FirstGrant         = record.FirstGrant
	FullAllocation     = record.FullAllocation
	Acquired           = record.Acquired
	Ready              = record.Ready
	Runtime            = record.Runtime
	FullAllocationTime = record.FullAllocationTime
	RuntimeTime        = record.RuntimeTime
	ContainersGranted  = record.ContainersGranted
	Throughput         = record.Throughput
	TailLatency        = record.TailLatency
	ContainerWait      = record.ContainerWait
	ApplicationWait    = record.ApplicationWait
	WorstQueueWait     = record.WorstQueueWait
	MeanQuantiles      = record.MeanQuantiles
	ThisMachine        = record.ThisMachine
	AxesOf             = record.AxesOf
	ShortKey           = record.ShortKey
	Varying            = record.Varying
	PairUp             = record.PairUp
	Measured           = record.Measured
	Where              = record.Where
	Largest            = record.Largest
	OfSteady           = record.OfSteady
	Headline           = record.Headline
	GrantRate          = record.GrantRate
	Optional           = record.Optional
	RatioOf            = record.RatioOf
	AnyApp             = record.AnyApp
)
