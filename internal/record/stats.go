package record

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
)

// Sample is one value from each trial that has one, and the number of trials that have none.
type Sample struct {
	Values  []float64
	Missing int
}

func (s *Sample) add(value float64, ok bool) {
	if ok {
		s.Values = append(s.Values, value)
	} else {
		s.Missing++
	}
}

func (s *Sample) merge(other Sample) {
	s.Values, s.Missing = append(s.Values, other.Values...), s.Missing+other.Missing
}

// Stat summarises a time over a cell's trials. N, Mean and Stdev cover the trials in which it came.
// The percentiles cover all trials, with the missing ones ranked worst, and are nil if they fall on one.
type Stat struct {
	N       int      `json:"n"`
	Missing int      `json:"missing,omitempty"`
	Mean    Seconds  `json:"mean"`
	Stdev   Seconds  `json:"stdev"`
	P50     *Seconds `json:"p50"`
	P95     *Seconds `json:"p95"`
	P99     *Seconds `json:"p99"`
}

// Stat summarises a sample of times. It is nil if there are no values.
func (s Sample) Stat() *Stat {
	if len(s.Values) == 0 {
		return nil
	}
	percentile := func(percent float64) *Seconds {
		if value := s.Percentile(percent); !math.IsInf(value, 1) {
			return new(Seconds(value))
		}
		return nil
	}
	return &Stat{
		N: len(s.Values), Missing: s.Missing, Mean: Seconds(s.Mean()), Stdev: Seconds(s.Stdev()),
		P50: percentile(50), P95: percentile(95), P99: percentile(99),
	}
}

// Complete reports whether there were trials, and every one gave a value.
func (s Sample) Complete() bool { return len(s.Values) > 0 && s.Missing == 0 }

// Mean returns the mean of the values, or 0 if there are none.
func (s Sample) Mean() float64 {
	mean, err := stats.Mean(s.Values)
	if err != nil {
		return 0
	}
	return mean
}

// Stdev returns the sample standard deviation of the values, or 0 if they do not differ.
func (s Sample) Stdev() float64 {
	stdev, err := stats.StandardDeviationSample(s.Values)
	if err != nil || slices.Min(s.Values) == slices.Max(s.Values) {
		return 0
	}
	return stdev
}

// Percentile returns the nearest-rank percentile, which is always a value that occurred. Missing
// trials rank as +Inf.
func (s Sample) Percentile(percent float64) float64 {
	ranked := slices.Concat(s.Values, slices.Repeat([]float64{math.Inf(1)}, s.Missing))
	value, err := stats.PercentileNearestRank(ranked, percent)
	if err != nil {
		return math.Inf(1)
	}
	return value
}
