package capacity

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/atom"
)

// cached is what Hadoop works out for a leaf while it schedules, and uses, however stale it has
// become, when it next activates applications.
type cached struct {
	lastOffer lastOffer
	// idleUsers counts the users who have only pending applications. Hadoop recounts them when it
	// recomputes the user limit, which it does after the leaf's usage or active users have changed.
	idleUsers int
	countedAt leafState
	between   masterLimits // scratch space for limitsInForce
}

type leafState struct {
	used        cluster.Resources
	activeUsers int
}

// lastOffer is the limit that a leaf had when an offer last reached its applications. Workers write
// it, and only when it differs. Each offer that changes nothing writes what the one before it did, so
// skipping such offers is safe.
type lastOffer struct {
	_                              [64]byte
	memory, vcores, extra1, extra2 atom.Word
	made                           atom.Word // 1 if there has been one since the idle users were counted
	_                              [64]byte
}

func (o *lastOffer) note(limit cluster.Resources) {
	o.memory.Set(uint64(limit.Memory))
	o.vcores.Set(uint64(limit.VCores))
	o.extra1.Set(uint64(limit.Extra1))
	o.extra2.Set(uint64(limit.Extra2))
	o.made.Set(1)
}

func (o *lastOffer) limit() cluster.Resources {
	return cluster.Resources{
		Memory: cluster.MB(o.memory.Load()), VCores: int64(o.vcores.Load()), Extra1: int64(o.extra1.Load()), Extra2: int64(o.extra2.Load()),
	}
}

// waitsInEarlierPartition reports whether a leaf that waits in this partition also waits in an earlier one.
// Hadoop keeps the limit of whichever partition was offered last. The model keeps the earliest's,
// so that the order of fruitless offers does not matter.
func (pv *partitionView) waitsInEarlierPartition(q *queueView) bool {
	app := q.Apps.First().App
	return slices.ContainsFunc(pv.byPartition[:pv.partition], func(earlier *partitionView) bool { return earlier.tree.App(app).Leaf.Apps.Len() > 0 })
}

// cachedLimit returns the limit that a leaf's limit on masters is a fraction of. See AbstractLeafQueue.setQueueResourceLimitsInfo.
func (p *Policy) cachedLimit(q *queue) cluster.Resources {
	limit, partition := q.lastOffer.limit(), &p.layout.Load().partitions[0]
	return partition.whole.Smaller(partition.queues[q.state.Index].Maximum.RoundDown(p.config.Minimum), limit)
}

// activeUsers counts the users who are waiting for containers. One whose application is leaving
// still counts.
func (l *leaf) activeUsers(leaving *cluster.App) int {
	users := map[*cluster.User]bool{}
	for _, app := range slices.Concat(l.active, l.pending) {
		if app.MakesUserActive() {
			users[app.User] = true
		}
	}
	if leaving != nil && leaving.LeftUserActive {
		users[leaving.User] = true
	}
	return len(users)
}

// catchUpIdleUsers is called before a leaf's applications change. It makes the count that Hadoop
// would have made since they last did.
func (q *queue) catchUpIdleUsers(leaving *cluster.App) {
	if q.UserLimitPercent >= 100 || q.lastOffer.made.Load() == 0 {
		return
	}
	if now := (leafState{q.state.Usage[0].Used(), q.activeUsers(leaving)}); now != q.countedAt {
		q.countedAt = now
		q.recountIdleUsers()
	}
}

// recountIdleUsers follows UsersManager.computeNumActiveUsersWithOnlyPendingApps.
func (l *leaf) recountIdleUsers() {
	if len(l.active) == 0 {
		l.lastOffer.made.Swap(0)
		return
	}
	l.idleUsers = 0
	for _, user := range l.users {
		if user.pending > 0 && user.active == 0 {
			l.idleUsers++
		}
	}
}
