// Package preempt is the Capacity Scheduler's proportional preemption policy: from a snapshot of the
// queues it chooses the containers that should be given up.
package preempt

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
)

// Queue is a queue as the policy sees it.
type Queue struct {
	Guarantee, Maximum, Used cluster.Resources
	Killable                 cluster.Resources // the part of Used that lazy preemption has given up on
	AbsoluteCapacity         float32
	Priority                 int // among siblings, where their parent respects it
	Children                 []*Queue

	// The rest describes a leaf. Pending is the demand that its user limits would let through, and
	// Unreserved is the same less what is reserved.
	Pending, Unreserved cluster.Resources
	// Apps lists the applications in the order that they are served. It is called only if they matter.
	Apps func() []*App
	// Stopping lists the containers that were killed and still have their room.
	Stopping          []*cluster.Container
	Preemptable       bool
	PreemptableWithin bool
	// SharesName reports whether another queue has the same short name.
	SharesName func() bool
	FairOrder  bool
	// MasterAllowance is how much of the leaf's masters is never taken.
	MasterAllowance cluster.Resources

	extra, untouchable cluster.Resources // usage above the guarantee that may, and may not, be taken
	ideal, excess      cluster.Resources
	served             float32           // ideal, as a multiple of the guarantee
	wanting            bool              // more than it is sure of
	owed               cluster.Resources // to other queues, this round
	given              []*cluster.Ask    // one for each container or reservation that it has lost to them
}

// App is an application's part in the partition.
type App struct {
	*cluster.App
	User          *User
	Used, Pending cluster.Resources
	// Charge is what its master counts for, even an unmanaged one.
	Charge cluster.Resources
}

// User is a user within one leaf.
type User struct {
	Used  cluster.Resources
	Limit cluster.Resources // when the leaf is shared among all its users, waiting or not
}

// Round is one run of the policy.
type Round struct {
	cluster.Scale      // of the whole cluster
	Nodes              []*cluster.Node
	Room               func(*cluster.Node) cluster.Resources // free or killable
	Minimum            cluster.Resources
	NaturalTermination float64
	DeadZone           float64
	WithinThreshold    float32
	WithinLimit        float32
	PriorityFirst      bool
	Selectors
	// Allowed is how much more it may choose. All partitions draw on it.
	Allowed cluster.Resources

	// These are the outcome. Reservations are dropped without warning.
	Chosen  []Victim
	Dropped []*cluster.Reservation

	partition cluster.Partition // the one in hand
	rule      rule              // of the selector at work
	chosen    map[any]bool      // containers and reservations
}

// Selectors are the optional ways to choose.
type Selectors struct {
	// ForReservations first frees the room that reserved nodes lack.
	ForReservations bool
	// ReservedIsDemand counts what a queue has reserved as demand, and takes all of an excess at once.
	ReservedIsDemand bool
	// Balance goes on to even out what queues hold above their guarantees.
	Balance bool
	// WithinQueues ends by choosing between the applications of each leaf that allows it.
	WithinQueues bool
}

// rule is how one selector works out what queues owe. See PreemptableResourceCalculator.
type rule struct{ reservedIsDemand, balance bool }

// Victim is a container that should be given up.
type Victim struct {
	*cluster.Container
	Balancing bool // only to even out the queues
}

var (
	none cluster.Resources
	one  = cluster.Resources{Memory: 1, VCores: 1, Extra1: 1, Extra2: 1}
)

// Run takes the root of each partition, and chooses containers between queues and then within them.
// See ProportionalCapacityPreemptionPolicy.containerBasedPreemptOrKill.
func (r *Round) Run(roots ...*Queue) {
	r.chosen = map[any]bool{}
	for _, root := range roots {
		r.level(root.Guarantee).measure(root)
	}
	leaves := make([][]*Queue, len(roots))
	each := func(selector func(leaves []*Queue)) {
		for i := range roots {
			r.partition = cluster.Partition(i)
			selector(leaves[i])
		}
	}
	between := func(by rule, selector func(leaves []*Queue)) {
		r.rule = by
		for i, root := range roots {
			root.ideal = root.Guarantee
			leaves[i] = r.divide(root, leaves[i][:0])
		}
		each(selector)
	}
	// A selector looks up the queues of the containers chosen before it by their short names. Where that is ambiguous, Hadoop
	// throws and loses the round. See CapacitySchedulerPreemptionUtils.deductPreemptableResourcesBasedSelectedCandidates.
	throws := func() bool {
		return slices.ContainsFunc(slices.Concat(leaves...), func(leaf *Queue) bool { return len(leaf.given) > 0 && leaf.SharesName() })
	}
	if r.ForReservations {
		between(rule{reservedIsDemand: true}, r.takeForReservations)
	}
	between(rule{reservedIsDemand: r.ReservedIsDemand}, r.takeForOtherQueues)
	lost := r.Balance && throws()
	if r.Balance && !lost {
		between(rule{balance: true}, r.takeForOtherQueues)
	}
	if lost || r.WithinQueues && throws() {
		r.Chosen = nil
		return
	}
	r.rule = rule{}
	each(func(leaves []*Queue) {
		for _, leaf := range leaves {
			if leaf.wanting && leaf.PreemptableWithin {
				r.takeWithin(leaf)
			}
		}
	})
}

func (r *Round) positive(amount cluster.Resources) bool { return !r.Fits(amount, none) }

// owes returns what a leaf has to give up in this round, beside what has been chosen already.
// See PreemptableResourceCalculator.calculateResToObtainByPartitionForLeafQueues.
func (r *Round) owes(leaf *Queue) cluster.Resources {
	if !leaf.Preemptable || !r.positive(leaf.excess) || r.Compare(leaf.Used, leaf.Guarantee.Scale(1+r.DeadZone)) <= 0 {
		return none
	}
	owed := leaf.excess
	if !r.rule.reservedIsDemand {
		owed = r.ScaleUp(leaf.excess, r.NaturalTermination, one)
	}
	return r.lessGiven(owed, leaf)
}

// lessGiven takes off an amount what a leaf has lost to other queues. Hadoop passes over any container
// that would leave nothing. See TempQueuePerPartition.deductActuallyToBePreempted.
func (r *Round) lessGiven(amount cluster.Resources, leaf *Queue) cluster.Resources {
	for _, ask := range leaf.given {
		if r.Compare(amount, ask.Size) > 0 {
			amount = amount.Sub(ask.Size)
		}
	}
	return amount
}

func (r *Round) takeForOtherQueues(leaves []*Queue) {
	for _, leaf := range leaves {
		if leaf.owed = r.owes(leaf); r.positive(leaf.owed) {
			r.takeFromLeaf(leaf, leaf.owed)
		}
	}
}

// takeFromLeaf starts with borrowed containers. Then it works from the application served last: its reservations, then its least
// important and newest containers. Masters come after all of those. See FifoCandidatesSelector.selectCandidates.
func (r *Round) takeFromLeaf(leaf *Queue, owed cluster.Resources) {
	take := func(c *cluster.Container) bool {
		taken := r.take(c, &owed, false)
		if taken {
			leaf.given = append(leaf.given, c.Ask)
		}
		return taken
	}
	apps := leaf.Apps()
	if r.partition != 0 {
		for _, c := range newestFirst(containersOf(apps, func(c *cluster.Container) bool { return r.inPartition(c) && c.Borrowed() })) {
			take(c)
		}
	}
	var masters []*cluster.Container
	var masterSize cluster.Resources
	for _, app := range slices.Backward(apps) {
		for _, reservation := range r.reservations(app) {
			if !r.positive(owed) {
				return
			}
			if r.Dropped = append(r.Dropped, reservation); r.afford(reservation.Ask.Size, &owed, false) {
				r.chosen[reservation], leaf.given = true, append(leaf.given, reservation.Ask)
			}
		}
		for _, c := range r.preemptionOrder(app) {
			switch {
			case !r.positive(owed):
				return
			case r.chosen[c], c.Killable():
			case c.Ask.Master:
				masters, masterSize = append(masters, c), masterSize.Add(c.Ask.Size)
			default:
				take(c)
			}
		}
	}
	for _, c := range masters {
		if r.Compare(masterSize, leaf.MasterAllowance) > 0 && take(c) {
			masterSize = masterSize.Sub(c.Ask.Size)
		}
	}
}

func (r *Round) reservations(app *App) (list []*cluster.Reservation) {
	for _, ask := range app.Asks() {
		for _, reservation := range ask.Reservations() {
			if reservation.Node.Partition == r.partition && !r.chosen[reservation] {
				list = append(list, reservation)
			}
		}
	}
	return list
}

func (r *Round) inPartition(c *cluster.Container) bool { return c.Node.Partition == r.partition }

// containersOf returns the applications' containers that match, each one's oldest first.
func containersOf(apps []*App, match func(*cluster.Container) bool) (list []*cluster.Container) {
	for _, app := range apps {
		from := len(list)
		list = app.Containers(list)
		list = list[:from+len(slices.DeleteFunc(list[from:], func(c *cluster.Container) bool { return !match(c) }))]
	}
	return list
}

// newestFirst turns a list of containersOf into falling order of Hadoop's container IDs, which start with the application's.
func newestFirst(list []*cluster.Container) []*cluster.Container {
	slices.Reverse(list)
	slices.SortStableFunc(list, func(a, b *cluster.Container) int {
		return cmp.Or(cmp.Compare(b.Ask.App.ID, a.Ask.App.ID), cmp.Compare(b.NumberedAt, a.NumberedAt))
	})
	return list
}

func (r *Round) preemptionOrder(app *App) []*cluster.Container {
	list := containersOf([]*App{app}, r.inPartition)
	slices.Reverse(list)
	slices.SortStableFunc(list, func(a, b *cluster.Container) int {
		return cmp.Or(cmp.Compare(b.Ask.Priority, a.Ask.Priority), cmp.Compare(b.Ask.RequestID, a.Ask.RequestID),
			cmp.Compare(b.NumberedAt, a.NumberedAt))
	})
	return list
}

func (r *Round) choose(c *cluster.Container) {
	r.chosen[c], r.Chosen = true, append(r.Chosen, Victim{c, r.rule.balance})
}

func (r *Round) take(c *cluster.Container, owed *cluster.Resources, conservative bool) bool {
	if r.chosen[c] || !r.afford(c.Ask.Size, owed, conservative) {
		return false
	}
	r.choose(c)
	return true
}

// afford counts size against what is owed, if that helps and the round's allowance has room. A
// conservative caller stops as soon as any one resource is paid off.
// See CapacitySchedulerPreemptionUtils.tryPreemptContainerAndDeductResToObtain.
func (r *Round) afford(size cluster.Resources, owed *cluster.Resources, conservative bool) bool {
	if !r.positive(*owed) || !r.Fits(size, r.Allowed) {
		return false
	}
	if conservative && r.spent(*owed) {
		return false
	}
	if !conservative && r.Compare(owed.Sub(size).Max(none), owed.Max(none)) >= 0 {
		return false
	}
	*owed, r.Allowed = owed.Sub(size), r.Allowed.Sub(size)
	return true
}

// spent reports whether any resource that counts has run out.
func (r *Round) spent(amount cluster.Resources) bool {
	if r.Calculator == cluster.MemoryOnly {
		return amount.Memory <= 0
	}
	amounts := amount.Array()
	for i, total := range r.Total.Array() {
		if total > 0 && amounts[i] <= 0 {
			return true
		}
	}
	return false
}
