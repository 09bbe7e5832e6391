// Package eventlog reads the start-up of an application from a Spark event log, streaming. Logs
// hold passwords, user names and addresses: only times, counts and scheduling keys leave them.
package eventlog

import (
	"slices"
	"time"

	"allocbench/internal/settings"
)

// Log is what one event log says about its application's executors. A zero time was not logged.
type Log struct {
	Path     string
	Settings *settings.Values // the scheduling keys among its Spark properties
	OnYARN   bool
	AppID    string // YARN's, if it ran there

	Submitted time.Time // by spark-submit, whose JVM was already running
	Started   time.Time // when the SparkContext began to be built
	// Connected is when the driver's block manager registered, which it does once the scheduler
	// backend has started. In client mode that is when the driver saw that its master was up.
	Connected time.Time
	Ended     time.Time

	Executors []Executor // in order of arrival
	Loopback  bool       // all of them ran on localhost

	// InProgress says that Spark had not closed the log, CutShort that its data stops in the middle
	// of an event or that a part is missing, and Compacted that Spark has dropped events from it.
	InProgress, CutShort, Compacted bool
}

// Executor is one executor that registered.
type Executor struct {
	Host                      int // hosts are numbered from 0
	Requested, Added, Removed time.Time
}

// Hosts returns how many hosts ran executors.
func (l *Log) Hosts() int {
	hosts := 0
	for _, e := range l.Executors {
		hosts = max(hosts, e.Host+1)
	}
	return hosts
}

// Reached returns when 1, 2, 3... executors were first running together. Its length is the peak.
func (l *Log) Reached() []time.Time {
	var removals, reached []time.Time
	for _, e := range l.Executors {
		if !e.Removed.IsZero() {
			removals = append(removals, e.Removed)
		}
	}
	slices.SortFunc(removals, time.Time.Compare)
	gone := 0
	for i, e := range l.Executors {
		for gone < len(removals) && removals[gone].Before(e.Added) {
			gone++
		}
		if i+1-gone > len(reached) {
			reached = append(reached, e.Added)
		}
	}
	return reached
}
