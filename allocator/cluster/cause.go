package cluster

// Cause names what an application is waiting for, or why it was turned away.
type Cause string

// What an application can be waiting for. It is always in exactly one of these states.
const (
	Submitting    Cause = "submitting"      // the client has not reached the ResourceManager yet
	AMLimit       Cause = "am-limit"        // not activated: the queue's share for masters is used up
	UserAMLimit   Cause = "user-am-limit"   // not activated: the user's share for masters is used up
	AppLimit      Cause = "app-limit"       // not activated, or rejected: too many applications
	UserLimit     Cause = "user-limit"      // the user holds all that the queue allows one user
	QueueMax      Cause = "queue-max"       // the queue or an ancestor is at its maximum
	ClusterFull   Cause = "cluster-full"    // the partition has less free than one container
	NodeFit       Cause = "node-fit"        // there is room in total, but on no single node
	LocalityDelay Cause = "locality-delay"  // passing up offers in the hope of a preferred node
	FirstNodeOnly Cause = "first-node-only" // multi-node placement has no policy, so it tries one node
	BehindOthers  Cause = "behind-others"   // other applications are served first
	UpdateTick    Cause = "update-tick"     // the scheduler has not yet recomputed demand
	AwaitingOffer Cause = "awaiting-offer"  // next in order for the next heartbeat or sweep
	MasterStart   Cause = "master-start"    // the master has its container and is starting
	NotAsking     Cause = "not-asking"      // the master has not asked for the rest yet
	Uncollected   Cause = "uncollected"     // granted, but the master has not called to collect
	Launching     Cause = "launching"       // collected, and starting on the node
)

// Why an application can be turned away, beside AppLimit.
const (
	MaxAllocation Cause = "max-allocation" // a container is larger than the maximum allocation
	QueueRefused  Cause = "queue-refused"  // the queue is unknown, stopped, not a leaf, or closed to the user
	LabelRefused  Cause = "label-refused"  // the queue may not use the node label
	MasterLost    Cause = "master-lost"    // the master's container was killed
)

// Why preemption does nothing more for an application that waits. Unless a comment says otherwise,
// a verdict's Used is what the application holds and its Limit is its fair share.
const (
	AtFairShare         Cause = "at-fair-share"         // it is less than one container short of its share
	PreemptionOff       Cause = "preemption-off"        // the cluster does not preempt
	NoPreemptionTimeout Cause = "no-preemption-timeout" // its queue has no timeout
	UtilizationGate     Cause = "utilization-gate"      // the cluster's usage is not above Limit in memory or vcores
	PreemptionThreshold Cause = "preemption-threshold"  // it is less than one container short of Limit, its share times the threshold
	NoVictim            Cause = "no-victim"             // others are shielded, or would fall below their own shares
)

// Verdict is a cause with the arithmetic behind it.
type Verdict struct {
	Cause Cause
	Scope string    // the queue path, partition or user (see UserScope) that the cause belongs to
	Used  Resources // what the scope holds; for AppLimit, VCores counts applications
	Limit Resources
	Ask   Resources // the container that is waiting, after rounding
}

// UserScope starts the scope of a limit that follows a user across all queues.
const UserScope = "user "

// TooManyApps is the verdict of a limit on how many applications a scope may run.
func TooManyApps(scope string, running, limit int) Verdict {
	return Verdict{Cause: AppLimit, Scope: scope, Used: Resources{VCores: int64(running)}, Limit: Resources{VCores: int64(limit)}}
}
