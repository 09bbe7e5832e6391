package conform

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// The Capacity Scheduler's preemption runs on a timer, so it is left to finish after every step.
var (
	preemptionFamily = &Family{
		Name: "preemption", Generate: generatePreemption, Settle: resourceManager.AwaitPreemption, Compare: FinalHoldings, Rules: preemptionRules,
	}
	inQueuePreemptionFamily = &Family{
		Name: "preemption-in-queue", Generate: generateInQueuePreemption, Settle: resourceManager.AwaitPreemption, Compare: FinalHoldings,
		Rules: inQueuePreemptionRules,
	}
)

const (
	monitorInterval = 10 * time.Millisecond
	// warningTime is long enough that what the policy sees in the middle of a heartbeat kills nothing.
	warningTime = 60 * time.Millisecond
	// borrowersWarningTime replaces it where a container can be chosen as soon as it is granted. Its master has to
	// collect it before then, even on a busy machine, or nobody sees the grant or the kill.
	borrowersWarningTime = time.Second
)

// preemptionCluster begins a case in which some applications fill the cluster and others then demand.
func (g *generator) preemptionCluster() {
	g.Set(settings.AsyncEnable.Name(), false)
	g.Set(settings.MonitorEnable.Name(), true)
	g.Set(settings.PreemptionInterval.Name(), monitorInterval.Milliseconds())
	g.Set(settings.PreemptionWait.Name(), warningTime.Milliseconds())
	g.Set(settings.OffSwitchPerHeartbeat.Name(), 100)
	g.Set(settings.MaxApplicationPriority.Name(), 10)
	g.Set(settings.MaxAMPercent.Name(), pick(g, 0.5, 1))
	if g.chance(45) {
		g.Set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
	}
	node := Node{Size: Size{MB: pick[cluster.MB](g, 16384, 20480, 24576), VCores: pick[int64](g, 16, 20, 32)}}
	g.Nodes = slices.Repeat([]Node{node}, g.between(2, 3))
}

// guarantees lists a parent's children with guarantees in steps of 5%, and returns their paths.
func (g *generator) guarantees(parent, names string) []string {
	g.Set(settings.Queues.Name(parent), names)
	children, left := g.childrenOf(parent), 20
	order := g.Perm(len(children))
	for i, child := range order {
		steps := left
		if others := len(children) - 1 - i; others > 0 {
			steps = g.between(2, min(12, left-2*others))
		}
		g.Set(settings.QueueCapacity.Name(children[child]), 5*steps)
		left -= steps
	}
	return children
}

// demand has an application ask for a percentage of the cluster's memory, and gives it time to get that.
func (g *generator) demand(submit Step, percent int) {
	submit.Op, submit.App = Submit, g.newApp().name
	size := Size{MB: pick[cluster.MB](g, 1024, 1024, 2048, 2048, 3072, 4096), VCores: pick[int64](g, 1, 1, 1, 2, 3)}
	count := max(1, int(g.Nodes[0].MB)*len(g.Nodes)*percent/100/int(size.MB))
	g.add(submit, Step{Op: Ask, App: submit.App, Priority: 1, Size: size, Count: count}, Step{Op: Rounds, Count: 1})
	if submit.MB > 0 { // its master takes the first heartbeat
		g.Steps[len(g.Steps)-1].Count++
	}
}

// master returns the size of a managed master in a percentage of calls.
func (g *generator) master(percent int) Size {
	if !g.chance(percent) {
		return Size{}
	}
	return Size{MB: pick[cluster.MB](g, 1024, 2048, 4096), VCores: 1}
}

func generatePreemption(g *generator) {
	g.preemptionCluster()
	g.maybe(65, settings.PreemptionDeadZone.Name(), 0, 0.5, 1, 1, 2)
	g.maybe(75, settings.PreemptionPerRound.Name(), 0.03, 0.05, 0.05, 0.5, 1, 1, 1)
	g.maybe(45, settings.PreemptionNaturalTermination.Name(), 0.05, 0.5, 1, 1)
	leaves := g.competingQueues()
	g.Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	holders, early, managed := g.between(1, 2), g.between(1, 2), 0
	if g.chance(40) { // the last to come holds little, so preemption gets as far as its master
		holders, early, managed = 1, 2, 100
	}
	if g.chance(27) {
		g.Set(settings.QueueDisablePreemption.Name(pick(g, leaves[0], leaves[0][:len("root.a")])), true)
	}
	for range early {
		g.demand(Step{User: pick(g, users...), Queue: leaves[0], Priority: pick[int32](g, 0, 0, 3), Size: g.master(managed)}, g.between(15+managed/5, 45))
	}
	g.demand(Step{User: pick(g, users...), Queue: leaves[holders-1], Priority: pick[int32](g, 0, 0, 3), Size: g.master(managed)}, 100)
	for _, leaf := range leaves[holders:min(len(leaves), holders+pick(g, 1, 2, 2))] {
		g.maybe(25, settings.QueueUserLimitFactor.Name(leaf), 0.2, 0.5)
		g.demand(Step{User: pick(g, users...), Queue: leaf, Size: g.master(managed / 3)}, pick(g, 15, 30, 60, 100))
	}
	g.add(Step{Op: Rounds, Count: 2})
	g.selectors(leaves[holders:])
}

// selectors turns on the optional ways to preempt, and gives them something to do for the queues that come late.
// The one for reservations is left out: it goes on choosing what it has killed until the node reports, so no step would settle.
func (g *generator) selectors(late []string) {
	lateApps := map[string]bool{}
	eachStep(Submit, func(s *Step) { lateApps[s.App] = slices.Contains(late, s.Queue) })(g.Case)
	if g.chance(50) && g.childrenOf("root.a") == nil { // leaves that share a name make it throw, and never settle
		g.Set(settings.PreemptionBalance.Name(), true)
		g.Set(settings.PreemptionBalanceWait.Name(), warningTime.Milliseconds())
	}
	g.maybe(15, settings.PreemptionReservedIsDemand.Name(), true)
	if g.chance(20) { // the early queues borrow a node that the late ones then ask for
		g.Set(settings.NodeLabelsEnabled.Name(), true)
		for _, wait := range []string{settings.PreemptionWait.Name(), settings.PreemptionBalanceWait.Name()} {
			if g.Config[wait] != "" {
				g.Set(wait, borrowersWarningTime.Milliseconds())
			}
		}
		g.Set(settings.NonExclusiveLabels.Name(), label)
		g.Nodes[len(g.Nodes)-1].Label = label
		for _, path := range g.listedQueues("root") {
			g.Set(settings.LabelCapacity.Name(path, label), cmp.Or(g.Config[settings.QueueCapacity.Name(path)], "100"))
		}
		eachStep(Rounds, func(s *Step) { s.Count += 3 })(g.Case)
		eachStep(Ask, func(s *Step) {
			if lateApps[s.App] {
				s.Label = label
			}
		})(g.Case)
	}
}

// competingQueues builds a flat or a nested tree, and returns its leaves.
func (g *generator) competingQueues() (leaves []string) {
	nested, ranked := g.chance(50) && g.version.Release().RepeatedLeafNames, g.chance(65)
	tops := g.guarantees("root", pick(g, "a,b,c", "a,b,c,d"))
	for i, top := range tops {
		if nested && i < 2 {
			leaves = append(leaves, g.guarantees(top, "x,y")...)
		} else {
			leaves = append(leaves, top)
		}
		if ranked {
			g.Set(settings.QueueOrdering.Name("root"), "priority-utilization")
			g.Set(settings.QueuePriority.Name(top), g.between(0, 3))
		}
	}
	for _, leaf := range leaves {
		g.Set(settings.QueueUserLimitFactor.Name(leaf), 100)
		g.maybe(25, settings.QueueOrdering.Name(leaf), "fair")
	}
	return leaves
}

func generateInQueuePreemption(g *generator) {
	const leaf = "root.a"
	g.preemptionCluster()
	g.Set(settings.IntraQueuePreemption.Name(), true)
	g.maybe(45, settings.IntraQueueOrder.Name(), "priority_first")
	g.maybe(45, settings.IntraQueueLimit.Name(), 0, 0, 0.02, 0.5, 1)
	g.maybe(20, settings.IntraQueueThreshold.Name(), 0.9, 3, 3)
	g.maybe(50, settings.PreemptionPerRound.Name(), 0.3, 1)
	g.maybe(25, pick(g, settings.QueueDisableIntraPreemption.Name("root"), settings.QueueDisableIntraPreemption.Name(leaf)), true)
	share := pick(g, 50, 70, 90)
	g.Set(settings.Queues.Name("root"), "a,b")
	g.Set(settings.QueueCapacity.Name(leaf), share)
	g.Set(settings.QueueCapacity.Name("root.b"), 100-share)
	g.Set(settings.QueueUserLimitFactor.Name(leaf), 100)
	g.maybe(85, settings.QueueUserLimitPercent.Name(leaf), 10, 25, 50)
	g.maybe(45, settings.QueueOrdering.Name(leaf), "fair")
	managed := pick(g, 0, 0, 100)
	for range g.between(0, 2) {
		g.demand(Step{User: pick(g, "ann", "ann", "bob"), Queue: leaf, Priority: pick[int32](g, 0, 0, 2), Size: g.master(managed)}, g.between(15, 40))
	}
	g.demand(Step{User: pick(g, "ann", "ann", "bob"), Queue: leaf, Size: g.master(managed)}, 100)
	for range g.between(1, 2) {
		queue := pick(g, leaf, leaf, leaf, leaf, leaf, "root.b")
		g.demand(Step{User: pick(g, users...), Queue: queue, Priority: pick[int32](g, 0, 0, 2, 5), Size: g.master(managed / 2)}, pick(g, 15, 30, 60))
	}
	g.add(Step{Op: Rounds, Count: 2})
}
