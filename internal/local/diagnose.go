package local

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

// On a cluster of more than exactFitNodes, an answer to "does it fit on any node?" stands for
// fitAgePerNode times their number, so that the cost of asking does not grow with the cluster.
const (
	exactFitNodes = 100
	fitAgePerNode = time.Millisecond
)

type diagnosis struct {
	diagnoser allocator.Diagnoser // the policy, if it is one
	view      allocator.View
	misfit    map[fitQuestion]time.Duration // until when each is taken to fit nowhere
	fitted    int                           // where the last search ended
}

type fitQuestion struct {
	size      cluster.Resources
	partition cluster.Partition
	borrows   bool
}

// ownView returns the control goroutine's view, which in real time is made only if it is needed.
func (rm *ResourceManager) ownView() allocator.View {
	if rm.view == nil {
		rm.view = rm.Policy.NewView(rm.cluster.Watch(nil))
	}
	return rm.view
}

// CanDiagnose implements [sim.Diagnoser].
func (rm *ResourceManager) CanDiagnose() bool { return rm.diagnoser != nil }

// Diagnose implements [sim.Diagnoser]. A limit of the application's own outranks a lack of room,
// which outranks its place in the order.
func (rm *ResourceManager) Diagnose(now time.Duration, id cluster.AppID) cluster.Verdict {
	a := rm.app(id)
	if a == nil {
		return cluster.Verdict{}
	}
	if !a.Active() {
		return rm.diagnoser.WhyNotActivated(a.App)
	}
	ask := a.NextAsk()
	if ask == nil {
		if a.Uncollected() != nil {
			return cluster.Verdict{Cause: cluster.Uncollected}
		}
		return cluster.Verdict{Cause: cluster.NotAsking}
	}
	var verdict cluster.Verdict
	if view, ok := rm.ownView().(allocator.DiagnosingView); ok {
		verdict = view.Diagnose(ask)
	}
	switch verdict.Cause {
	case cluster.AwaitingOffer, cluster.BehindOthers, cluster.LocalityDelay, cluster.FirstNodeOnly, cluster.NodeFit:
		if verdict.Cause == cluster.NodeFit || !rm.fitsSomewhere(now, ask) {
			verdict = rm.noRoom(ask)
		}
	}
	verdict.Ask = cmp.Or(verdict.Ask, ask.Size)
	return verdict
}

// Waiting implements [sim.Diagnoser].
func (rm *ResourceManager) Waiting(id cluster.AppID) bool { return rm.app(id).Waiting() }

// Uncollected implements [sim.Diagnoser].
func (rm *ResourceManager) Uncollected(id cluster.AppID) int { return rm.uncollected(rm.app(id)) }

func (rm *ResourceManager) uncollected(a *application) int { return max(0, a.owed-rm.pending(a)) }

func (rm *ResourceManager) pending(a *application) (count int) {
	for partition := range rm.cluster.Labels() {
		count += a.Pending(cluster.Partition(partition))
	}
	return count
}

func (rm *ResourceManager) fitsSomewhere(now time.Duration, ask *cluster.Ask) bool {
	if slices.ContainsFunc(ask.Reservations(), func(r *cluster.Reservation) bool { return ask.Size.FitsIn(r.Node.Free()) }) {
		return true
	}
	if ask.Bound() {
		return slices.ContainsFunc(ask.Prefer, func(id cluster.NodeID) bool { return int(id) < len(rm.stops) && rm.cluster.Node(id).Takes(ask) })
	}
	nodes, question := rm.cluster.Nodes(), fitQuestion{ask.Size, ask.Partition, ask.MayBorrow()}
	remember := len(nodes) > exactFitNodes && now < workloads.Never
	if remember && now < rm.misfit[question] {
		return false
	}
	for range rm.stops {
		if rm.fitted >= len(rm.stops) {
			rm.fitted = 0
		}
		if (rm.Costs == nil || rm.room[rm.fitted] >= ask.Size.Memory) && rm.cluster.Node(cluster.NodeID(rm.fitted)).Takes(ask) {
			return true
		}
		rm.fitted++
	}
	if remember {
		if rm.misfit == nil {
			rm.misfit = map[fitQuestion]time.Duration{}
		}
		rm.misfit[question] = now + time.Duration(len(nodes))*fitAgePerNode
	}
	return false
}

// noRoom tells a full partition from one whose free room is in pieces that are too small.
func (rm *ResourceManager) noRoom(ask *cluster.Ask) cluster.Verdict {
	used, total := rm.cluster.Room(ask)
	verdict := cluster.Verdict{Cause: cluster.ClusterFull, Scope: rm.cluster.Labels()[ask.Partition], Used: used, Limit: total}
	if rm.cluster.Calculator().Fits(ask.Size, total.Sub(used)) {
		verdict.Cause = cluster.NodeFit
	}
	return verdict
}

// Usage implements [sim.Diagnoser].
func (rm *ResourceManager) Usage(list []sim.AppUsage) []sim.AppUsage {
	rm.present = rm.cluster.Apps(rm.present[:0])
	for _, app := range rm.present {
		u := sim.AppUsage{App: app.ID, Queue: app.Queue.Path, Used: app.Used().Memory, Share: rm.diagnoser.Share(app.Queue).Memory}
		if ask := app.NextAsk(); ask != nil {
			u.Asked, u.NextAsk = app.Demand().Memory, ask.Size.Memory
		}
		list = append(list, u)
	}
	return list
}

// WhyNoPreemption implements [sim.Diagnoser].
func (rm *ResourceManager) WhyNoPreemption(id cluster.AppID) cluster.Verdict {
	if policy, ok := rm.diagnoser.(allocator.Preemptor); ok && rm.app(id) != nil {
		if ask := rm.app(id).NextAsk(); ask != nil {
			return policy.WhyNoPreemption(ask)
		}
	}
	return cluster.Verdict{}
}
