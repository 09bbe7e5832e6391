package results

import (
	"allocbench/internal/outdir"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// These have moved to internal/record.
type (
	Sample   = record.Sample
	AxisKind = record.AxisKind
	Axis     = record.Axis
	Axes     = record.Axes
	Pair     = record.Pair
	Measure  = record.Measure
	Timing   = record.Timing
	Ratio    = record.Ratio
)

const (
	ByVariant    = record.ByVariant
	BySweep      = record.BySweep
	ByContainers = record.ByContainers
	ByTarget     = record.ByTarget
	ByAllocator  = record.ByAllocator
	Alpha        = record.Alpha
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

// These have moved to internal/view/phrase, internal/outdir and internal/record.
var (
	TargetLabel     = phrase.TargetLabel
	NewDir          = outdir.New
	WriteFile       = outdir.WriteFile
	PublishedErrors = record.PublishedErrors
)

// These have moved to internal/outdir.
const (
	DefaultParent = outdir.DefaultParent
	FileName      = outdir.ResultsName
)
