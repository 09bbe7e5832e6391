// Package allocator decides when nodes are offered: on their heartbeats ([Sync]) or by workers that
// sweep the cluster ([Async]). A [Policy] decides who gets them, and package cluster keeps the
// books. Nothing here reads a clock: a step takes the time and returns when to wake next.
package allocator

import (
	"fmt"
	"time"

	"allocbench/allocator/cluster"
)

// Never is the wake time of a worker with nothing to do.
const Never = cluster.Never

// Policy is a scheduler's rules. The cluster's control goroutine makes every call, except that an
// application's owner may call Normalize while the nodes stay the same.
type Policy interface {
	Cluster() *cluster.Cluster
	Traits() Traits
	// NewView returns one worker's view of the applications that a watcher covers.
	NewView(*cluster.Watcher) View

	// NodesChanged is called after a node has joined or left.
	NodesChanged(now time.Duration)
	// Admit places an application in a queue, adds it to the books and activates it if it may run.
	Admit(now time.Duration, a Submission) (*cluster.App, *cluster.Refusal)
	// Removed is called after an application has been taken off the books.
	Removed(now time.Duration, app *cluster.App)
	// Normalize returns the size and partition that a request is served with.
	Normalize(app *cluster.App, size cluster.Resources, label string) (cluster.Resources, cluster.Partition, *cluster.Refusal)

	// NextTick returns when Tick is due, or Never. Any other call may move it.
	NextTick() time.Duration
	// Tick does the policy's timed work. It calls preempt for each container that it takes back.
	Tick(now time.Duration, preempt func(*cluster.Container))

	// FreeSpaceHint says how promising an offer of a node is. See [View.LeastUsefulSize].
	FreeSpaceHint(*cluster.Node) cluster.MB
	// WhyNotActivated returns why an application is not activated.
	WhyNotActivated(*cluster.App) cluster.Verdict
	// Share returns what a queue is entitled to in the default partition.
	Share(*cluster.Queue) cluster.Resources
}

// PolicyFactory builds a policy for one trial. The options carry the trial's node labels and resource
// calculator, to be passed to [cluster.New].
type PolicyFactory func(cluster.Options) Policy

// Preemptor is a [Policy] that can say why it kills nothing more for an ask. The cause is empty if
// it may yet.
type Preemptor interface {
	WhyNoPreemption(*cluster.Ask) cluster.Verdict
}

// AlwaysOffer is the Room of a node whose next offer matters whoever is in line. As a Need, it says that
// no other offer does.
const AlwaysOffer cluster.MB = cluster.Boundless

// Traits are the ways in which a policy bends the allocators.
type Traits struct {
	// HeartbeatsWithSweeps says that heartbeats go on placing containers under Async.
	HeartbeatsWithSweeps bool
	// Anywhere says that an offer may place a container on a node other than the one offered.
	Anywhere bool
	// Preempts says that Tick may take containers back.
	Preempts bool
	// SilentAfter is the heartbeat intervals of silence after which sweeps pass a node by; 0 is never.
	SilentAfter int
	// SettleTime is the longest that the policy's timers can leave things unchanged before they act.
	SettleTime time.Duration
}

// Submission is an application at the door.
type Submission struct {
	ID         cluster.AppID
	Name, User string
	Groups     []string
	Queue      string
	Label      string
	Priority   int32
	Master     cluster.Resources // before rounding; zero if unmanaged
	// Running says that the application was activated before the trial began.
	Running bool
	// Placed says that it is already in Queue, whatever the placement rules and ACLs say now.
	Placed bool
}

// View is one goroutine's ordered picture of the books. Its methods take no lock.
type View interface {
	// Propose makes one attempt on a node and fills in p, which arrives empty. It claims nothing.
	Propose(now time.Duration, node *cluster.Node, p *cluster.Proposal)
	// PrepareCommit returns, at the moment of commit, what the user's account may reach through p.
	// It returns false if p must be turned down.
	PrepareCommit(p *cluster.Proposal) (cluster.Resources, bool)
	// Continue reports whether a pass over one node goes on after p.
	Continue(pass *Pass, p *cluster.Proposal) bool
	// PlanSweep fills in the next sweep. Random is the sweep's own draw.
	PlanSweep(random uint64, sweep *Sweep)

	// LeastUsefulSize returns the least [Policy.FreeSpaceHint] at which an offer might have any effect, as things stand.
	// Too low a figure costs time; too high a one changes results.
	LeastUsefulSize() cluster.MB
	// Diagnose returns the limit that refuses an active application's next ask or, failing that,
	// BehindOthers, AwaitingOffer or the like. Whether a node has room is not its concern.
	Diagnose(ask *cluster.Ask) cluster.Verdict
}

// Expiring is a [View] whose Need can fall as time passes, with no change in the books.
type Expiring interface {
	// NextExpiry returns when Need has to be lowered, or Never. Lapse does that.
	NextExpiry() time.Duration
	Expire(now time.Duration)
}

// Pass is the progress of one heartbeat's attempts on a node, the latest included.
type Pass struct {
	FreeAtStart cluster.Resources
	Grants      int
	OffSwitch   int
	Granted     cluster.Resources
}

// Sweep is one round of a worker over the nodes. Visit i goes to Nodes[(Start+i) % len(Nodes)].
type Sweep struct {
	Nodes         []*cluster.Node
	Start, Visits int
	// Sorted says that Nodes is in an order of the policy's own, not that of their IDs.
	Sorted bool
	// WholePass gives each node a heartbeat's pass, committed on the spot, instead of one attempt.
	WholePass bool
}

// TooLarge is the refusal of a container above the maximum allocation.
func TooLarge(extras cluster.Extras, size, maximum cluster.Resources) *cluster.Refusal {
	return &cluster.Refusal{Cause: cluster.MaxAllocation, Message: fmt.Sprintf(
		"a container of %s is above the maximum allocation of %s; ask for less, or raise yarn.scheduler.maximum-allocation-* "+
			"if a node is large enough", extras.Describe(size), extras.Describe(maximum))}
}
