// Package preempt is the Capacity Scheduler's proportional preemption policy: from a snapshot of one
// partition it chooses the containers that should be given up.
package preempt

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
)

// Queue is a queue as the policy sees it.
type Queue struct {
	Guarantee, Maximum, Used cluster.Resources
	AbsoluteCapacity         float32
	Priority                 int // among siblings, where their parent respects it
	Children                 []*Queue

	// The rest describes a leaf. Pending is the demand that its user limits would let through, and
	// Unreserved is the same less what is reserved.
	Pending, Unreserved cluster.Resources
	// Apps lists the applications in the order that they are served. It is called only if they matter.
	Apps              func() []*App
	Preemptable       bool
	PreemptableWithin bool
	FairOrder         bool
	// MasterAllowance is how much of the leaf's masters is never taken.
	MasterAllowance cluster.Resources

	extra, untouchable cluster.Resources // usage above the guarantee that may, and may not, be taken
	ideal, excess      cluster.Resources
	served             float32           // ideal, as a multiple of the guarantee
	wanting            bool              // more than it is sure of
	owed               cluster.Resources // to other queues, this round
	given              []cluster.Resources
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

// Round is one run of the policy on one partition.
type Round struct {
	cluster.Scale      // of the whole cluster
	Partition          cluster.Partition
	Minimum            cluster.Resources
	NaturalTermination float64
	DeadZone           float64
	WithinThreshold    float32
	WithinLimit        float32
	PriorityFirst      bool
	// Allowance is the most that one run chooses, and Allowed what is left of it. All partitions draw on it.
	Allowance, Allowed cluster.Resources

	// Chosen and Dropped are the outcome. Reservations are dropped without warning.
	Chosen  []*cluster.Container
	Dropped []*cluster.Reservation
	chosen  map[*cluster.Container]bool
	lost    map[*cluster.App]cluster.Resources // to other queues
}

var (
	none cluster.Resources
	one  = cluster.Resources{Memory: 1, VCores: 1, Extra1: 1, Extra2: 1}
)

// Run chooses containers between queues, and then within them.
func (r *Round) Run(root *Queue) {
	r.chosen, r.lost = map[*cluster.Container]bool{}, map[*cluster.App]cluster.Resources{}
	r.level(root.Guarantee).measure(root)
	root.ideal = root.Guarantee
	leaves := r.divide(root, nil)
	for _, leaf := range leaves {
		r.takeForOtherQueues(leaf)
	}
	for _, leaf := range leaves {
		if leaf.wanting && leaf.PreemptableWithin {
			r.takeWithin(leaf)
		}
	}
}

func (r *Round) positive(amount cluster.Resources) bool { return !r.Fits(amount, none) }

// takeForOtherQueues works from the application served last: its reservations, then its least
// important and newest containers. Masters come after all of those. See FifoCandidatesSelector.selectCandidates.
func (r *Round) takeForOtherQueues(leaf *Queue) {
	if !leaf.Preemptable || !r.positive(leaf.excess) || r.Compare(leaf.Used, leaf.Guarantee.Scale(1+r.DeadZone)) <= 0 {
		return
	}
	leaf.owed = r.ScaleUp(leaf.excess, r.NaturalTermination, one)
	owed := leaf.owed
	give := func(app *cluster.App, size cluster.Resources) {
		leaf.given, r.lost[app] = append(leaf.given, size), r.lost[app].Add(size)
	}
	var masters []*cluster.Container
	var masterSize cluster.Resources
	for _, app := range slices.Backward(leaf.Apps()) {
		for _, reservation := range r.reservations(app) {
			if !r.positive(owed) {
				return
			}
			if r.Dropped = append(r.Dropped, reservation); r.afford(reservation.Ask.Size, &owed, false) {
				give(app.App, reservation.Ask.Size)
			}
		}
		for _, c := range r.preemptionOrder(app) {
			switch {
			case !r.positive(owed):
				return
			case c.Ask.Master:
				masters, masterSize = append(masters, c), masterSize.Add(c.Ask.Size)
			case r.take(c, &owed, false):
				give(app.App, c.Ask.Size)
			}
		}
	}
	for _, c := range masters {
		if r.Compare(masterSize, leaf.MasterAllowance) > 0 && r.take(c, &owed, false) {
			masterSize = masterSize.Sub(c.Ask.Size)
			give(c.Ask.App, c.Ask.Size)
		}
	}
}

func (r *Round) reservations(app *App) (list []*cluster.Reservation) {
	for _, ask := range app.Asks() {
		if ask.Partition == r.Partition {
			list = append(list, ask.Reservations()...)
		}
	}
	return list
}

func (r *Round) preemptionOrder(app *App) []*cluster.Container {
	list := slices.DeleteFunc(app.Containers(nil), func(c *cluster.Container) bool { return c.Ask.Partition != r.Partition })
	slices.Reverse(list)
	slices.SortStableFunc(list, func(a, b *cluster.Container) int {
		return cmp.Or(cmp.Compare(b.Ask.Priority, a.Ask.Priority), cmp.Compare(b.Ask.RequestID, a.Ask.RequestID),
			cmp.Compare(b.NumberedAt, a.NumberedAt))
	})
	return list
}

func (r *Round) take(c *cluster.Container, owed *cluster.Resources, conservative bool) bool {
	if r.chosen[c] || !r.afford(c.Ask.Size, owed, conservative) {
		return false
	}
	r.chosen[c], r.Chosen = true, append(r.Chosen, c)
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
