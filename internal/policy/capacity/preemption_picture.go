package capacity

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
	"allocbench/internal/policy/capacity/preempt"
)

// picture describes the partition to the preemption policy, and returns its root. Of the applications
// it looks only at those that wait.
func (l *line) picture(waiting []*cluster.App) *preempt.Queue {
	queues := l.policy.books.Queues()
	pictures := make([]preempt.Queue, len(queues))
	for _, books := range queues {
		q, own, picture := queueOf(books), &l.queues[books.Index], &pictures[books.Index]
		*picture = preempt.Queue{
			Guarantee: own.Guarantee, Maximum: own.Maximum, Used: books.Usage[l.partition].Used(), AbsoluteCapacity: own.AbsoluteCapacity,
			Preemptable: q.Preemptable, PreemptableWithin: q.PreemptableWithin, FairOrder: q.Ordering == Fair,
			MasterAllowance: own.Guarantee.Scale(float64(q.AMPercent(""))),
			Apps:            func() []*preempt.App { return l.pictureApps(q) },
		}
		if q.Parent != nil {
			parent := &pictures[l.policy.queues[q.Parent].books.Index] // which comes first
			if parent.Children = append(parent.Children, picture); q.Parent.Ordering == PriorityUtilization {
				picture.Priority = q.Priority
			}
		}
	}
	l.addDemand(pictures, waiting)
	return &pictures[l.policy.books.Root().Index]
}

// addDemand gives each leaf the demand that its user limits would let through. Nothing is killed for the rest.
func (l *line) addDemand(pictures []preempt.Queue, waiting []*cluster.App) {
	type headroom struct{ pending, unreserved cluster.Resources }
	left := map[*cluster.User]headroom{}
	for _, app := range waiting {
		if !app.Active() {
			continue
		}
		room, known := left[app.User]
		if !known {
			room.pending = l.userLimit(l.tree.App(app)).Sub(app.User.Usage[l.partition].Used()).Max(cluster.Resources{})
			room.unreserved = room.pending
		}
		demand := l.demand(app)
		pending, unreserved := demand.Min(room.pending), demand.Sub(app.Reserved(l.partition)).Max(cluster.Resources{}).Min(room.unreserved)
		left[app.User] = headroom{room.pending.Sub(pending), room.unreserved.Sub(unreserved)}
		leaf := &pictures[app.Queue.Index]
		leaf.Pending, leaf.Unreserved = leaf.Pending.Add(pending), leaf.Unreserved.Add(unreserved)
	}
}

func (l *line) demand(app *cluster.App) (total cluster.Resources) {
	if app.Pending(l.partition) == 0 {
		return total
	}
	for _, ask := range openAsks(l.tree.App(app)) {
		if ask.Partition == l.partition {
			total = total.Add(ask.Size.Times(int64(ask.Pending())))
		}
	}
	return total
}

func (l *line) holdings(app *cluster.App) (total cluster.Resources) {
	if len(l.lines) == 1 {
		return app.Used()
	}
	for _, c := range app.Containers(nil) {
		if c.Ask.Partition == l.partition {
			total = total.Add(c.Ask.Size)
		}
	}
	return total
}

// pictureApps lists a leaf's applications in the order that they are served, activated or not.
func (l *line) pictureApps(q *queue) []*preempt.App {
	var weights float32
	for name, user := range q.users {
		if user.pending+user.active > 0 {
			weights += q.UserWeight(name)
		}
	}
	type ranked struct {
		preempt.App
		key order.Key
	}
	all := make([]ranked, 0, len(q.active)+len(q.pending))
	users := map[*cluster.User]*preempt.User{}
	for _, app := range slices.Concat(q.active, q.pending) {
		a := l.tree.App(app)
		if a == nil {
			continue // it has ended, but Hadoop keeps it among the pending
		}
		if users[app.User] == nil {
			users[app.User] = l.pictureUser(a, weights)
		}
		picture := preempt.App{App: app, User: users[app.User], Used: l.holdings(app), Pending: l.demand(app)}
		if masterPartition(app) == l.partition {
			picture.Charge = l.policy.masterCharge(app)
		}
		all = append(all, ranked{picture, l.servingKey(a)})
	}
	slices.SortFunc(all, func(a, b ranked) int { return a.key.Compare(&b.key) })
	apps := make([]*preempt.App, len(all))
	for i := range all {
		apps[i] = &all[i].App
	}
	return apps
}

func (l *line) pictureUser(a *appView, weights float32) *preempt.User {
	l.userLimit(a) // brings the leaf's sums up to date
	leaf, step := &a.Leaf.Own, l.config.Minimum
	limit := l.sharedLimit(leaf, step, l.currentCapacity(leaf, step), weights)
	return &preempt.User{Used: a.Own.user.meter.Used(), Limit: limit.Scale(float64(a.Own.user.weight)).RoundDown(step)}
}
