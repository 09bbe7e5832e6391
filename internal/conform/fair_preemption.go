package conform

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

var fairPreemptionFamily = &Family{
	Name: "fair-preemption", Generate: generateFairPreemption, Settle: resourceManager.AwaitUpdate, Compare: FinalHoldings,
	Rules: fairPreemptionRules, OneIn: 3,
}

// Hadoop's timers run in real time, so a case's are either well within its waits or far beyond them.
const (
	soonMillis     = 50
	neverMillis    = 3_600_000
	neverSeconds   = neverMillis / 1000
	killWaitMillis = 400
)

// obstacle is the one thing, if any, that a case sets in the way of preemption.
type obstacle int

const (
	longTimeout obstacle = iota
	lowUtilization
	longKillDelay
	secondAsk // comes while the application is held off
	notPreemptable
	obstacles
)

// generateFairPreemption has A fill the cluster and B arrive. Only A can lose containers, and the
// nodes are alike, because Hadoop chooses among equal victims in the order of hash tables whose keys
// depend on when it started.
func generateFairPreemption(g *generator) {
	g.useFair(quickTick)
	g.Set(settings.FairPreemption.Name(), true)
	g.Set(settings.FairAssignMultiple.Name(), true)
	g.Set(settings.FairDynamicMaxAssign.Name(), false)
	inTheWay := obstacle(g.IntN(int(obstacles) + 2))
	if g.Set(settings.FairKillDelay.Name(), soonMillis); inTheWay == longKillDelay {
		g.Set(settings.FairKillDelay.Name(), neverMillis)
	}
	g.Set(settings.FairRecheckDelay.Name(), neverMillis)
	timeout := g.preemptionQueues(inTheWay)

	node := Node{Size: Size{MB: 8192, VCores: pick[int64](g, 8, 16)}}
	g.Nodes = slices.Repeat([]Node{node}, g.between(3, 5))
	held := Size{MB: pick[cluster.MB](g, 1024, 1024, 2048, 2048, 4096), VCores: pick[int64](g, 1, 1, 2)}
	switch {
	case inTheWay == lowUtilization:
		held.MB = pick[cluster.MB](g, 5120, 6144)
	case held.MB == 1024:
		held.VCores = 1
	}
	wanted := Size{MB: min(held.MB*pick[cluster.MB](g, 1, 1, 2), max(held.MB, 4096)), VCores: held.VCores}
	if g.chance(15) { // a protected application that would otherwise be a victim too
		g.Set(settings.FairPreemptable.Name("root.c"), false)
		g.add(Step{Op: Submit, App: "S", User: "cy", Queue: "c"}, Step{Op: Ask, App: "S", Size: held, Count: int(node.MB / held.MB)}, Step{Op: Rounds, Count: 1})
	}
	g.add(Step{Op: Submit, App: "A", User: "ann", Queue: "a"}, Step{Op: Ask, App: "A", Size: held, Count: 50}, Step{Op: Rounds, Count: 2})
	g.add(Step{Op: Submit, App: "B", User: "bob", Queue: pick(g, "p.b", "p.b", "p.b", "p.b", "a")})
	asks := []int{pick(g, 2, 5, 9, 30, 30)}
	if inTheWay == secondAsk {
		asks = []int{g.between(1, 2), 30}
	}
	for i, count := range asks {
		g.add(Step{Op: Ask, App: "B", RequestID: int64(i), Size: wanted, Count: count})
		g.add(Step{Op: Wait, Millis: timeout*1000 + killWaitMillis}, Step{Op: Rounds, Count: 3})
	}
}

// preemptionQueues returns the timeout that a case has to wait out, in seconds.
func (g *generator) preemptionQueues(inTheWay obstacle) (timeout int) {
	const late = "root.p.b"
	g.Set(settings.FairDefaultOrdering.Name(), pick(g, "fair", "drf"))
	g.Set(settings.FairQueues.Name("root"), "a,c,p")
	g.Set(settings.FairQueues.Name("root.p"), "b,c")
	g.maybe(80, settings.FairWeight.Name("root.p"), 0.5, 2, 4, 9)
	g.maybe(75, pick(g, settings.FairThreshold.Name("root.p"), settings.FairDefaultThreshold.Name()), 0.3, 0.8, 1, 1)
	if inTheWay == notPreemptable {
		g.Set(settings.FairPreemptable.Name(pick(g, "root.a", "root")), false)
	}
	timeout = pick(g, 0, 0, 0, 1)
	written := timeout
	if inTheWay == longTimeout {
		written = neverSeconds
	}
	if g.chance(35) {
		g.Set(settings.FairMinResources.Name(late), inGB(g.between(2, 12)))
		g.Set(pick(g, settings.FairMinShareTimeout.Name(late), settings.FairDefaultMinShareTimeout.Name()), written)
		if g.chance(70) {
			return timeout
		}
	}
	g.Set(pick(g, settings.FairFairShareTimeout.Name("root.p"), settings.FairDefaultFairShareTimeout.Name()), written)
	return timeout
}
