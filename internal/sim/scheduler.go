package sim

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Scheduler is a ResourceManager that runs on the world's goroutine and clock, and so can be looked
// into and skipped ahead.
type Scheduler interface {
	ResourceManager

	// Next returns when the scheduler has work of its own, and Step does one piece of it.
	Next() time.Duration
	Step(now time.Duration)
	// CatchUp is called before the world acts at now. The scheduler passes its idle steps before that.
	CatchUp(now time.Duration)
	// Silence says that a node has sent no heartbeat since a time, and will send none for a while.
	Silence(id cluster.NodeID, since time.Duration)

	// Diagnose says what an application is waiting for. At a now of Never it takes no short cut.
	Diagnose(now time.Duration, id cluster.AppID) cluster.Verdict
	// Waiting reports whether an application has asks outstanding.
	Waiting(id cluster.AppID) bool
	// Changes rises whenever a diagnosis may have changed.
	Changes() uint64

	// Holdings appends what each application present has and wants.
	Holdings(list []Holding) []Holding
	// WhyNoPreemption says why nothing more is killed for an application. The cause may be empty.
	WhyNoPreemption(id cluster.AppID) cluster.Verdict

	// Lend hands an application over to another goroutine, in real time. Nothing may take its
	// containers away meanwhile. The loans of one turf must share a goroutine.
	Lend(id cluster.AppID) Loan

	// Pace is called in virtual time, before any node is added.
	Pace(Pacer)
	// LeastUsefulSize returns the least room with which a node's heartbeat might matter.
	LeastUsefulSize() cluster.MB
	// NewsAt returns from when Allocate would return something, or Never.
	NewsAt(id cluster.AppID) time.Duration
}

// Loan is the Allocate of one lent application.
type Loan interface {
	Turf() int
	Allocate(asks []workloads.Ask, release []cluster.ContainerID, reply *workloads.Reply) error
}

// Pacer hears from a Scheduler what it needs in order to skip heartbeats and polls.
type Pacer interface {
	SetRoom(id cluster.NodeID, room cluster.MB)
	// News says that NewsAt may have changed.
	News(id cluster.AppID)
	// A heartbeat is an offer, whether or not it is skipped.
	cluster.OfferClock
}
