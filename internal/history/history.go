// Package history reads what a cluster was seen to do, from ResourceManager logs, saved apps replies
// and Spark event logs, and stores it in a history file. It models nothing: what was not observed
// is marked as unknown. Application names, hosts and addresses are never kept.
package history

import (
	"fmt"
	"iter"
	"time"
)

// Time is milliseconds since 1970 on the log's own clock, read as if that were UTC. Zero is a
// moment that was not observed.
type Time int64

// lastTime bounds every Time, so that no arithmetic on them overflows.
const lastTime Time = 4102444800000 // 2100

const (
	second Time = 1000
	minute      = 60 * second
	hour        = 60 * minute
)

// Seen reports whether the moment was observed.
func (t Time) Seen() bool { return t != 0 }

// Clock returns the date and time as the log wrote them.
func (t Time) Clock() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Since returns the time from start to t, if both were observed.
func (t Time) Since(start Time) (d time.Duration, known bool) {
	if !t.Seen() || !start.Seen() {
		return 0, false
	}
	// Threads can log a few milliseconds out of order.
	return time.Duration(max(t-start, 0)) * time.Millisecond, true
}

// note keeps the first observation, which makes a line that two files hold count once.
func (t *Time) note(at Time) {
	if !t.Seen() {
		*t = at
	}
}

// Size is an amount of resources. The zero Size was not observed.
type Size struct {
	MB     int64 `json:"mb"`
	VCores int64 `json:"vcores"`
}

// Known reports whether the size was observed.
func (s Size) Known() bool { return s != Size{} }

// History is one cluster over one period. Its applications' containers stay on disk until
// [History.Activity] asks for them. Any number of goroutines may read it.
type History struct {
	Period
	// UTCOffset is how far the log's clock is ahead of UTC, if anything told.
	UTCOffset *time.Duration `json:"utc_offset_ns,omitempty"`
	// Coarse says that no ResourceManager's log was read, so that there are no containers or nodes.
	Coarse bool `json:"coarse,omitempty"`

	Setups    []Setup    `json:"setups,omitempty"`    // in order; one for each start or failover
	Refreshes []Time     `json:"refreshes,omitempty"` // of the queues
	Gaps      []Period   `json:"gaps,omitempty"`      // that no file covers
	Nodes     []NodeSpan `json:"nodes,omitempty"`
	Capacity  []Capacity `json:"capacity,omitempty"` // in order; also counts nodes that the log never names
	Labels    []string   `json:"labels,omitempty"`   // see Container.Label

	// Apps is in order of submission. Those submitted before the period come first.
	Apps    []*App  `json:"apps"`
	Reading Reading `json:"reading"`

	store *store
}

// Period runs from one moment to another.
type Period struct {
	From Time `json:"from"`
	To   Time `json:"to"`
}

// The values of Setup.Scheduler.
const (
	CapacityScheduler = "capacity"
	FairScheduler     = "fair"
	FIFOScheduler     = "fifo"
)

// Setup is how a ResourceManager ran. Fields that the log does not give are empty.
type Setup struct {
	Active    Time   `json:"active,omitempty"` // not seen if it was active before the period
	Release   string `json:"release,omitempty"`
	Scheduler string `json:"scheduler,omitempty"`
	// Only the Capacity Scheduler logs the rest.
	Allocator         string `json:"allocator,omitempty"` // sync or async
	DominantResources bool   `json:"dominant_resources,omitempty"`
	MinimumAllocation Size   `json:"minimum_allocation,omitzero"`
	MaximumAllocation Size   `json:"maximum_allocation,omitzero"`
}

// NodeSpan is a time for which the scheduler had a node, at one size. From is not seen if the node
// joined before the period, nor To if it was still there at the end.
type NodeSpan struct {
	Node int `json:"node"` // from 1
	Period
	Size Size `json:"size,omitzero"`
}

// Capacity is the size of the whole cluster from a moment on.
type Capacity struct {
	At   Time `json:"at"`
	Size Size `json:"size"`
}

// Reading counts what was read, and what could not be.
type Reading struct {
	Logs      int `json:"logs"`
	Replies   int `json:"replies"`
	EventLogs int `json:"event_logs"`
	// OtherFiles held nothing of use, and BrokenFiles could not be read to their end.
	OtherFiles  int `json:"other_files"`
	BrokenFiles int `json:"broken_files"`

	Lines int64 `json:"lines"`
	// OtherLines have no time and level: stack traces and banners. SkippedLines seemed to hold a
	// scheduling fact, but were cut or not understood.
	OtherLines   int64 `json:"other_lines"`
	SkippedLines int64 `json:"skipped_lines"`

	// AppsOutside were in a summary or a reply, but outside the period of the log.
	AppsOutside int `json:"apps_outside"`
	// UnmatchedEventLogs are of applications that nothing else mentions.
	UnmatchedEventLogs int `json:"unmatched_event_logs"`
}

// AppID is YARN's application id.
type AppID struct {
	Cluster int64 // when the ResourceManager that issued it started
	Number  int64
}

func (id AppID) String() string { return fmt.Sprintf("application_%d_%04d", id.Cluster, id.Number) }

// MarshalText writes the id as YARN does.
func (id AppID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an id such as application_1700000000000_0001.
func (id *AppID) UnmarshalText(text []byte) error {
	c := cursor{rest: text}
	if *id = c.appID(); c.failed || len(c.rest) > 0 {
		return fmt.Errorf("not an application id such as %s", AppID{1700000000000, 1})
	}
	return nil
}

// Type is the framework of an application. It is empty if nothing told.
type Type string

// The types.
const (
	Spark     Type = "spark"
	MapReduce Type = "mapreduce"
	OtherType Type = "other"
)

// State is where an application stood when it was last heard of.
type State string

// The states.
const (
	Waiting  State = "waiting" // for its master's container
	Running  State = "running"
	Finished State = "finished"
	Failed   State = "failed"
	Killed   State = "killed"
	Rejected State = "rejected"
	Lost     State = "lost" // not heard of after a restart or a gap
)

func (s State) final() bool { return s == Finished || s == Failed || s == Killed || s == Rejected }

// App is one application. The times of its master are those of the first attempt.
type App struct {
	ID       AppID  `json:"id"`
	Type     Type   `json:"type,omitempty"`
	User     string `json:"user,omitempty"`
	Queue    string `json:"queue,omitempty"` // the last, if it was moved; the whole path if anything gave that
	Priority int64  `json:"priority,omitempty"`
	Label    string `json:"label,omitempty"`
	State    State  `json:"state"`
	Attempts int    `json:"attempts,omitempty"`
	// Unmanaged says that its master ran outside the cluster, in no container.
	Unmanaged bool `json:"unmanaged,omitempty"`
	// Coarse says that only a summary or a reply told of its start. MasterGranted is then the master's
	// launch, which follows the grant.
	Coarse bool `json:"coarse,omitempty"`

	Submitted     Time `json:"submitted,omitempty"`
	Accepted      Time `json:"accepted,omitempty"`
	Activated     Time `json:"activated,omitempty"` // under the Capacity Scheduler
	MasterGranted Time `json:"master_granted,omitempty"`
	Registered    Time `json:"registered,omitempty"`
	Unregistered  Time `json:"unregistered,omitempty"`
	Ended         Time `json:"ended,omitempty"`
	// Until is when it ended or else was last known to be there.
	Until Time `json:"until"`
	// NeverStarted says that it had no master's container by Until, as opposed to that being unknown.
	NeverStarted bool `json:"never_started,omitempty"`

	MasterSize Size `json:"master_size,omitzero"`
	// MBSeconds and VCoreSeconds are YARN's own totals, from a summary or a reply.
	MBSeconds    int64 `json:"mb_seconds,omitempty"`
	VCoreSeconds int64 `json:"vcore_seconds,omitempty"`

	Demand *SparkDemand `json:"spark,omitempty"`
	Stored extent       `json:"stored,omitzero"` // where its Activity is
}

// MasterWait is the time from submission to the grant of the master's container.
func (a *App) MasterWait() (time.Duration, bool) { return a.MasterGranted.Since(a.Submitted) }

// Runtime is the time from submission to the end.
func (a *App) Runtime() (time.Duration, bool) { return a.Ended.Since(a.Submitted) }

// Activity is what the scheduler did for one application.
type Activity struct {
	Containers []Container // in order of grant; those granted before the period come first
	// AsksMet is when the master reported that one of its asks was used up, a poll or two after the
	// last grant. Hadoop 2.6 does not log it.
	AsksMet []Time
	// Reservations is when a node was reserved for it, and so when it was waiting; one a second at most.
	Reservations []Time
}

// Ending is how a container ended.
type Ending uint8

// The endings.
const (
	NotEnded  Ending = iota // or its end is not in the log
	Completed               // its process exited
	Released                // by its master
	Stopped                 // by YARN: with its application, or its node
	Preempted
	Expired // never launched
)

// Container is one container that was granted.
type Container struct {
	Reserved, Granted, Acquired, Running, Ended Time

	Size      Size
	Node      int32 // 0 if unknown: since 2.9 the Fair Scheduler logs only a master's node
	Label     int32 // the partition that was asked for: 0 for the default, else History.Labels[Label-1]
	Attempt   int32
	Ending    Ending
	Master    bool
	NodeLocal bool // it was asked for on that host
}

// Ran reports whether the container was launched, and so was not surplus.
func (c *Container) Ran() bool { return c.Running.Seen() || c.Ending == Completed }

// Submitted yields, in order, the applications that were submitted from one moment until before
// another. A bound that is not seen is open.
func (h *History) Submitted(from, to Time) iter.Seq[*App] {
	return func(yield func(*App) bool) {
		for _, app := range h.Apps {
			if app.Submitted.Seen() && app.Submitted >= from && (!to.Seen() || app.Submitted < to) && !yield(app) {
				return
			}
		}
	}
}
