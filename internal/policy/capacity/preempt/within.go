package preempt

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
)

// tempApp is an application during preemption within one leaf.
type tempApp struct {
	*App
	user                  *tempUser
	place                 int               // in the leaf's order
	tasks, chosen         cluster.Resources // chosen: already taken for other queues
	ideal                 cluster.Resources
	short, surplus, yield cluster.Resources // below its ideal; above it; what it must give up
}

// tempUser is a user during preemption within one leaf. Its amounts leave out masters.
type tempUser struct {
	tasks, limit, chosen, ideal cluster.Resources
	excessClaimed               bool // its excess over the limit has been claimed
}

// takeWithin chooses containers for applications of the same leaf that have a higher priority, or
// whose user is below the limit. See IntraQueueCandidatesSelector.selectCandidates.
func (r *Round) takeWithin(leaf *Queue) {
	if float32(r.Share(leaf.Used)/r.Share(r.Larger(leaf.Guarantee, r.Minimum))) < r.WithinThreshold {
		return
	}
	tempApps := r.tempApps(leaf)
	if len(tempApps) < 2 {
		return
	}
	r.setIdeals(tempApps, leaf)
	slices.Reverse(tempApps)
	r.setSurplus(tempApps, r.Smaller(r.Larger(leaf.Guarantee.Scale(float64(r.WithinLimit)).Sub(leaf.owed), none), r.Allowed))
	holders := slices.DeleteFunc(slices.Clone(tempApps), func(c *tempApp) bool { return !r.positive(c.surplus) })
	for _, needy := range slices.Backward(tempApps) {
		for i := 0; i < len(holders) && r.positive(needy.short); i++ {
			r.claim(needy, holders[i])
		}
	}
	var owed cluster.Resources
	for _, c := range holders {
		// Hadoop credits every application with each container that any of them loses to other queues.
		c.yield = r.lessGiven(c.yield, leaf)
		owed = owed.Add(c.yield)
	}
	for _, c := range holders {
		if !c.yield.IsZero() {
			r.takeFrom(c, &owed)
		}
	}
}

// tempApps returns the leaf's applications, those with the best claim first.
func (r *Round) tempApps(leaf *Queue) []*tempApp {
	users := map[*User]*tempUser{}
	apps := leaf.Apps()
	all, list := make([]tempApp, len(apps)), make([]*tempApp, len(apps))
	for i, app := range apps {
		u := users[app.User]
		if u == nil {
			u = &tempUser{tasks: app.User.Used, limit: app.User.Limit}
			users[app.User] = u
		}
		all[i] = tempApp{App: app, user: u, place: i, tasks: app.Used}
		if list[i] = &all[i]; app.Master.IsZero() || !app.Used.IsZero() {
			all[i].tasks = app.Used.Sub(app.Charge)
		}
		if app.Active() {
			u.tasks, u.limit = u.tasks.Sub(app.Charge), u.limit.Sub(app.Charge)
		}
	}
	slices.SortStableFunc(list, func(a, b *tempApp) int {
		switch {
		case !leaf.FairOrder || r.PriorityFirst:
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.ID, b.ID))
		case a.user == b.user:
			return cmp.Compare(a.place, b.place)
		}
		return cmp.Or(r.Compare(a.user.tasks, b.user.tasks), cmp.Compare(a.ID, b.ID))
	})
	return list
}

// setIdeals shares out what the leaf holds again, in order of claim and within user limits.
// See FifoIntraQueuePreemptionPlugin.calculateIdealAssignedResourcePerApp.
func (r *Round) setIdeals(tempApps []*tempApp, leaf *Queue) {
	unassigned, lost := leaf.Used.Sub(leaf.owed), map[*cluster.App]cluster.Resources{}
	for _, ask := range leaf.given {
		lost[ask.App] = lost[ask.App].Add(ask.Size)
	}
	for _, c := range tempApps {
		if c.Active() {
			unassigned = unassigned.Sub(c.Charge)
		}
	}
	for _, c := range tempApps {
		if r.spent(unassigned) {
			return
		}
		c.chosen = lost[c.App.App]
		c.user.chosen = c.user.chosen.Add(c.chosen)
		if r.Compare(c.user.ideal, c.user.limit) >= 0 {
			continue
		}
		kept := c.tasks.Sub(c.chosen)
		c.ideal = r.Smaller(unassigned, r.Smaller(kept.Add(c.Pending), c.user.limit.Sub(c.user.ideal)))
		c.user.ideal, unassigned = c.user.ideal.Add(c.ideal), unassigned.Sub(c.ideal).Max(none)
		if r.Compare(c.ideal, kept) > 0 {
			c.short = c.ideal.Sub(kept)
		}
	}
}

// setSurplus follows FifoIntraQueuePreemptionPlugin.calculateToBePreemptedResourcePerApp.
func (r *Round) setSurplus(weakestFirst []*tempApp, allowed cluster.Resources) {
	for _, c := range weakestFirst {
		if !r.positive(c.Used) {
			continue
		}
		surplus := c.tasks.Sub(c.ideal).Sub(c.chosen)
		if !r.PriorityFirst {
			surplus = surplus.Sub(r.Minimum) // a user may be one container over the limit
		}
		c.surplus = r.Smaller(surplus.Max(none), allowed)
		allowed = allowed.Sub(c.surplus).Max(none)
	}
}

// claim moves as much of one application's surplus to another as the rules allow.
// See FifoIntraQueuePreemptionPlugin.validateOutSameAppPriorityFromDemand.
func (r *Round) claim(needy, holder *tempApp) {
	available := holder.surplus.Sub(holder.yield)
	if !r.positive(available) {
		return
	}
	u := holder.user
	switch overLimit := r.Compare(u.tasks, u.limit) > 0; {
	case needy.user == u && holder.Priority >= needy.Priority:
		return
	case needy.user == u:
	case !overLimit && !r.PriorityFirst:
		return
	case overLimit && holder.Priority == needy.Priority:
		over := u.tasks.Sub(u.chosen).Sub(u.limit)
		if u.excessClaimed {
			over = none
		}
		if r.Compare(over, available) < 0 {
			available, u.excessClaimed = over, true
		}
	}
	if r.positive(available) {
		moved := r.Smaller(needy.short, available)
		needy.short, holder.yield = needy.short.Sub(moved), holder.yield.Add(moved)
	}
}

// takeFrom follows FifoIntraQueuePreemptionPlugin.skipContainerBasedOnIntraQueuePolicy.
func (r *Round) takeFrom(c *tempApp, owed *cluster.Resources) {
	for _, container := range r.preemptionOrder(c.App) {
		if container.Ask.Master || r.chosen[container] || container.Killable() {
			continue
		}
		after := c.User.Used.Sub(container.Ask.Size)
		if !r.PriorityFirst && r.Compare(after, c.User.Limit) <= 0 {
			return // nobody is taken down to their limit, masters included
		}
		if r.take(container, owed, true) {
			c.User.Used = after
		}
	}
}
