package settings

// Bearing says when a setting that is not modelled would change a run's figures. Its text completes "It bears when".
type Bearing string

// The conditions, which package plan tests. A key at its default, or of a scheduler or driver that is not in
// use, bears under none.
const (
	BearsNever       Bearing = ""
	BearsAlways      Bearing = "it is set"
	BearsOnOutliving Bearing = "an application would outlive it"
	BearsOnRuleFile  Bearing = "mapping-rule-format is json and mapping-rule-json is not set"
	BearsOnPriority  Bearing = "ACLs are on and the cluster allows a priority above 0"
	BearsOnMultiNode Bearing = "multi-node placement is on and applications contend"
	BearsOnRanking   Bearing = "preemption is on, a queue has a priority and applications contend"
	BearsOnDominant  Bearing = "preemption is on, vcores count and applications contend"
	BearsOnOldFair   Bearing = "a release before 2.9 preempts and applications contend"
	BearsOnScaling   Bearing = "the least and most interval leave the heartbeat room to vary"
	BearsOnCreation  Bearing = "that queue creates leaves"
	BearsOnExpiry    Bearing = "queues are created on demand, and a trace runs for longer than it"
	BearsWhenShort   Bearing = "it is under a minute, so that a slow start could miss it"
	BearsOnThreads   Bearing = "the ResourceManager's work keeps more cores busy than there are threads"
	BearsOnFailure   Bearing = "an event kills a container or loses a node"
	BearsOnLocality  Bearing = "an application with jobs prefers some nodes"
)

// When says when a setting that is not modelled bears on a run, or why it never does.
func (d Declaration) When() string {
	if d.Bearing == BearsNever {
		return "No bearing. " + d.Help
	}
	return "Bears when " + string(d.Bearing) + "."
}

// The lifetimes of a queue's applications, in seconds.
var (
	QueueMaximumLifetime = Float(CapacityScheduler, QueuePrefix+"maximum-application-lifetime", -1, "").Since(2, 9).bears(BearsOnOutliving)
	QueueDefaultLifetime = Float(CapacityScheduler, QueuePrefix+"default-application-lifetime", -1, "").Since(2, 9).bears(BearsOnOutliving)
)

// QueueStoreKey names where the ResourceManager keeps its queues.
const QueueStoreKey = "yarn.scheduler.configuration.store.class"

// HeartbeatRangeKeys are the least and the most interval when heartbeats are scaled.
var HeartbeatRangeKeys = [2]string{rmPrefix + "nodemanagers.heartbeat-interval-min-ms", rmPrefix + "nodemanagers.heartbeat-interval-max-ms"}

func (k *Key[T]) bears(when Bearing) *Key[T] {
	if k.declaration.Bearing = when; when != BearsNever {
		k.declaration.Help = k.declaration.When()
	}
	return k.Unmodelled()
}
