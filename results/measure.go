package results

import (
	"fmt"
	"slices"

	"allocbench/results/doc"
)

// Measure is one figure that each trial of a cell may yield.
type Measure struct {
	Name           string
	IsTime         bool // in seconds; otherwise a count or a rate
	HigherIsBetter bool
	Of             func(*Cell) Sample
}

// Format writes a value of the measure.
func (m Measure) Format(value float64) string {
	if m.IsTime {
		return doc.Duration(value)
	}
	return doc.Number(value)
}

// mean writes a cell's mean, and says so if some trials gave no value.
func (m Measure) mean(c *Cell) string {
	switch sample := m.Of(c); {
	case len(sample.Values) == 0:
		return c.absence()
	case sample.Missing > 0:
		return m.Format(sample.Mean()) + incompleteMark
	default:
		return m.Format(sample.Mean())
	}
}

// absence is the word for a time that came in no trial. Only a trial that ran to its end can show "never".
func (c *Cell) absence() string {
	if c.Unfinished > 0 {
		return "cut off"
	}
	return doc.Never
}

const (
	incompleteMark = "*"
	incompleteNote = "* Some trials never got there. A mean leaves them out; percentiles and verdicts rank them worst."
)

func timeMeasure(name string, timing Timing) Measure {
	return Measure{Name: name, IsTime: true, Of: func(c *Cell) Sample { return c.Times(timing) }}
}

func perTrial(value func(*Trial) (float64, bool)) func(*Cell) Sample {
	return func(c *Cell) Sample { return c.Sample(value) }
}

func steady(value func(*Steady) float64) func(*Cell) Sample {
	return perTrial(func(t *Trial) (float64, bool) {
		if t.Steady == nil {
			return 0, false
		}
		return value(t.Steady), true
	})
}

// traceWait is the mean of a wait over all of a trace's queues. A trial that was cut off has none:
// the longest waits are the ones that it did not see end.
func traceWait(wait func(*QueueTrial) Quantiles) func(*Cell) Sample {
	return perTrial(func(t *Trial) (float64, bool) {
		var total, n float64
		for i := range t.Queues {
			q := wait(&t.Queues[i])
			total, n = total+float64(q.Mean)*float64(q.N), n+float64(q.N)
		}
		return total / n, n > 0 && t.Outcome != Deadline
	})
}

// The measures that tables, plots and comparisons share.
var (
	FullAllocationTime = timeMeasure("time to full allocation", FullAllocation)
	RuntimeTime        = timeMeasure("runtime", Runtime)

	containersGranted = Measure{Name: "containers granted", HigherIsBetter: true, Of: perTrial(func(t *Trial) (float64, bool) {
		_, granted := t.counts()
		return float64(granted), true
	})}
	throughput = Measure{
		Name: "grants per second", HigherIsBetter: true,
		Of: steady(func(s *Steady) float64 { return s.GrantsPerSecond }),
	}
	tailLatency = Measure{
		Name: "p99 latency", IsTime: true,
		Of: perTrial(func(t *Trial) (float64, bool) {
			if t.Steady == nil {
				return 0, false
			}
			return float64(t.Steady.Latency.P99), t.Steady.Latency.N > 0
		}),
	}
	containerWait = Measure{
		Name: "mean container wait", IsTime: true,
		Of: traceWait(func(q *QueueTrial) Quantiles { return q.Wait }),
	}
	applicationWait = Measure{
		Name: "mean application wait", IsTime: true,
		Of: traceWait(func(q *QueueTrial) Quantiles { return q.AppWait }),
	}
	worstQueueWait = Measure{Name: "worst queue's p95 wait", IsTime: true, Of: perTrial(func(t *Trial) (float64, bool) {
		var worst Seconds
		for i := range t.Queues {
			worst = max(worst, t.Queues[i].Wait.P95)
		}
		return float64(worst), len(t.Queues) > 0 && t.Outcome != Deadline
	})}
)

// Headline returns the measure that best sums up what the cells recorded.
func Headline(cells []*Cell) Measure {
	switch {
	case slices.ContainsFunc(cells, (*Cell).IsSteady):
		return throughput
	case !slices.ContainsFunc(cells, (*Cell).IsRequest):
		return containerWait
	case slices.ContainsFunc(cells, (*Cell).EverFull):
		return FullAllocationTime
	}
	return containersGranted
}

func (c *Cell) anyTrial(test func(*Trial) bool) bool {
	for i := range c.Trials {
		if test(&c.Trials[i]) {
			return true
		}
	}
	return false
}

// IsSteady reports whether the cell measured a window of steady granting.
func (c *Cell) IsSteady() bool { return c.anyTrial(func(t *Trial) bool { return t.Steady != nil }) }

// IsTrace reports whether the cell replayed a trace.
func (c *Cell) IsTrace() bool { return c.anyTrial(func(t *Trial) bool { return len(t.Queues) > 0 }) }

// IsRequest reports whether the cell timed applications waiting for their containers.
func (c *Cell) IsRequest() bool { return len(c.Apps) > 0 && !c.IsSteady() }

// EverFull reports whether any trial granted all that was requested.
func (c *Cell) EverFull() bool { return c.FullAllocation != nil }

// IsShared reports whether the cell timed several applications.
func (c *Cell) IsShared() bool { return len(c.Apps) > 1 && !c.IsSteady() }

// Shortfall is "71 of 100", or just "100" when all were granted.
func (c *Cell) Shortfall() string {
	if c.Granted == c.Requested {
		return doc.Count(c.Requested)
	}
	return fmt.Sprintf("%s of %s", doc.Count(c.Granted), doc.Count(c.Requested))
}
