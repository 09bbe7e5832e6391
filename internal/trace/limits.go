package trace

import (
	"math"
	"time"

	"allocbench/workloads"
)

const day = 24 * time.Hour

// The limits of a trace. Past one, it is refused before anything runs.
const (
	MaxApps       = 20_000_000
	MaxContainers = 10_000_000_000
	MaxTasks      = 10_000_000 // in one application
	MaxNodes      = 100_000
	MaxQueues     = 20_000
	MaxSpan       = 5 * 365 * day // from the first submission to the last, and for one task

	maxRecordBytes = 128 << 20 // one application's JSON
	maxNameBytes   = 1000
	maxAmount      = math.MaxInt32 // of one resource, as in SLS
	// maxLateBytes bounds the applications that are kept in memory because they are out of time order.
	maxLateBytes = 256 << 20
)

// addSerial adds tasks to a total of run times, which stops growing at workloads.Never.
func addSerial(total time.Duration, tasks int, each time.Duration) time.Duration {
	return time.Duration(min(float64(total)+float64(tasks)*float64(each), float64(workloads.Never-day)))
}
