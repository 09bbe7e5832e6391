package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"allocbench/internal/doc"
	"allocbench/internal/eventlog"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/workloads/spark"
)

// Observed is what one log shows. Times count from the application's start; nil never came.
type Observed struct {
	Log string `json:"log"`
	// Target is the executors asked for at the start. Where the log does not tell, it is Peak.
	Target int             `json:"target"`
	Peak   int             `json:"peak"` // the most that ran together
	First  *record.Seconds `json:"first_s"`
	Most   *record.Seconds `json:"eighty_percent_s"`
	All    *record.Seconds `json:"all_s"`
	Fitted int             `json:"executors_fitted"` // how many arrivals the fit used
	Notes  []string        `json:"notes,omitempty"`
}

// startup is the part of a log that the model can be set against.
type startup struct {
	*Observed
	log   *eventlog.Log
	shape spark.Shape

	// began is when submission began and asked when the master asked for executors; one may be zero.
	began, asked time.Time
	arrivals     []time.Time // of the executors of that first request
}

func (o *Observed) note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// observe reads off a log's times. Its result has no arrivals if the log cannot serve the fit.
func observe(log *eventlog.Log) *startup {
	reached := log.Reached()
	s := &startup{Observed: &Observed{Log: log.Path, Peak: len(reached)}, log: log}
	// The job only keeps dynamic allocation from being refused for starting with no executors.
	shape, err := spark.Resolve(spark.App{Jobs: []spark.JobSpec{{Tasks: 1}}}, log.Settings)
	s.shape, s.Target = shape, shape.Initial
	if s.Target == 0 || !log.OnYARN {
		s.Target = s.Peak
	}
	nth := func(n int) *record.Seconds {
		if n < 1 || n > len(reached) {
			return nil
		}
		return new(inSeconds(reached[n-1].Sub(log.Started)))
	}
	s.First, s.Most, s.All = nth(1), nth(int(math.Ceil(0.8*float64(s.Target)))), nth(s.Target)
	s.noteEnding()

	switch {
	case !log.OnYARN:
		s.note("it did not run on YARN, so its target is taken to be its peak and it is not fitted")
	case err != nil:
		s.note("it is not fitted: %v", err)
	case log.Compacted:
		s.note("Spark has compacted it, which drops executors that ended: its times may be late, and it is not fitted")
	case shape.Initial == 0:
		s.findFirstRequest()
	default:
		s.findInitialRequest()
	}
	return s
}

func (s *startup) noteEnding() {
	switch log := s.log; {
	case log.InProgress:
		s.note("the log is still in progress")
	case log.CutShort:
		s.note("the log is cut short")
	case log.Ended.IsZero():
		s.note("the log is cut short: it has no application end")
	}
	switch {
	case s.Peak == 0:
		s.note("no executor registered")
	case s.Peak < s.Target:
		s.note("it never reaches its target: at most %d of %d executors ran together", s.Peak, s.Target)
	}
}

// findInitialRequest places the request that the master makes as it starts. No event marks it, but
// the driver's block manager registers at about that time.
func (s *startup) findInitialRequest() {
	log := s.log
	if settings.SparkDeployMode.Get(log.Settings) == "cluster" {
		s.began, s.asked = log.Submitted, cmp.Or(log.Connected, log.Started)
	} else if s.began = log.Started; !log.Connected.IsZero() {
		// A client learns that its master is up at its next poll.
		s.asked = log.Connected.Add(-settings.SparkLaunchMonitorInterval.Get(log.Settings) / 2)
	}
	if !s.asked.IsZero() && s.asked.Before(s.began) {
		s.began = time.Time{} // two machines' clocks disagree
	}
	for _, e := range log.Executors[:min(s.Target, len(log.Executors))] {
		s.arrivals = append(s.arrivals, e.Added)
	}
}

// findFirstRequest serves dynamic allocation from zero, where only the driver's requests are timed.
func (s *startup) findFirstRequest() {
	s.note("dynamic allocation started with no executors, so its target is taken to be its peak, and its times include the wait for work")
	timed := slices.DeleteFunc(slices.Clone(s.log.Executors), func(e eventlog.Executor) bool { return e.Requested.IsZero() })
	if len(timed) == 0 {
		s.note("it is not fitted: this Spark does not log when it asks for an executor")
		return
	}
	s.asked = slices.MinFunc(timed, func(a, b eventlog.Executor) int { return a.Requested.Compare(b.Requested) }).Requested
	for _, e := range timed {
		if e.Requested.Equal(s.asked) {
			s.arrivals = append(s.arrivals, e.Added)
		}
	}
}

// origin is what the executors' arrivals are counted from.
func (s *startup) origin() time.Time { return cmp.Or(s.asked, s.began) }

// masterTime returns the time from submission to the request, if both are known.
func (s *startup) masterTime() (time.Duration, bool) {
	return s.asked.Sub(s.began), !s.asked.IsZero() && !s.began.IsZero()
}

// onHost is how many of its first executors a host has if they are spread evenly, and at least 1.
func (s *startup) onHost(hosts int) int { return max(1, (len(s.arrivals)+hosts-1)/hosts) }

// mostOnOneHost counts among the first n executors.
func (s *startup) mostOnOneHost(n int) (most int) {
	counts := make([]int, s.log.Hosts())
	for _, e := range s.log.Executors[:min(n, len(s.log.Executors))] {
		counts[e.Host]++
		most = max(most, counts[e.Host])
	}
	return most
}

func secondsOrNever(seconds *record.Seconds) string {
	if seconds == nil {
		return doc.Never
	}
	return fmt.Sprintf("%.3f s", *seconds) // logs count milliseconds
}
