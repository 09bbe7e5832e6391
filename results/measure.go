package results

import (
	"slices"

	"allocbench/internal/doc"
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

// mean writes the measure's mean in a cell.
func (m Measure) mean(c *Cell) string { return c.formatMean(m.Of(c), m.Format) }

// meanTime writes the mean of times sampled from the cell's trials.
func (c *Cell) meanTime(sample Sample) string { return c.formatMean(sample, doc.Duration) }

// formatMean marks a mean for which some trials gave no value.
func (c *Cell) formatMean(sample Sample, format func(float64) string) string {
	switch {
	case len(sample.Values) == 0:
		return c.absence()
	case sample.Missing > 0:
		return format(sample.Mean()) + incompleteMark
	}
	return format(sample.Mean())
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
	TailLatency = Measure{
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
