package daemon

import (
	"errors"
	"regexp"
)

// eventLog counts, in a release without GenericEventTypeMetrics, the events that the scheduler logs.
type eventLog struct {
	log    *Log
	counts map[string]int64
}

var eventLines = map[string]*regexp.Regexp{
	"NODE_ADDED":   regexp.MustCompile(`Scheduler: Added node `),
	"NODE_REMOVED": regexp.MustCompile(`Scheduler: (Removed node |Attempting to remove non-existent node )`),
	// The root queue's metrics count the applications that the scheduler did have.
	"APP_REMOVED": regexp.MustCompile(`Scheduler: Couldn't find application `),
}

// Handled returns how many events of a kind the scheduler has finished with: NODE_ADDED, NODE_REMOVED,
// NODE_UPDATE or APP_REMOVED. One goroutine at a time calls it.
func (p *Process) Handled(event string) (int64, error) {
	if p.events == nil {
		count, err := p.Metric("GenericEventTypeMetrics for "+rmPackage+"scheduler.event.SchedulerEventType", event+"_event_count")
		return int64(count), err
	}
	if event == "NODE_UPDATE" {
		return p.nodeUpdates()
	}
	text, err := p.events.log.Next()
	for kind, line := range eventLines {
		p.events.counts[kind] += int64(len(line.FindAllIndex(text, -1)))
	}
	count := p.events.counts[event]
	if event == "APP_REMOVED" {
		for _, name := range []string{"AppsCompleted", "AppsKilled", "AppsFailed"} {
			ended, metricErr := p.Metric("QueueMetrics,q0=root", name)
			count, err = count+int64(ended), errors.Join(err, metricErr)
		}
	}
	return count, err
}

// nodeUpdates counts the heartbeats that the scheduler has timed.
func (p *Process) nodeUpdates() (int64, error) {
	if p.scheduler.UpdateTick {
		count, err := p.Metric("FSOpDurations", "NodeUpdateCallNumOps")
		return int64(count), err
	}
	count, err := p.Metric("CapacitySchedulerMetrics", "NodeUpdateNumOps")
	if errors.Is(err, errNoMetric) { // the first heartbeat creates it
		err = nil
	}
	return int64(count), err
}
