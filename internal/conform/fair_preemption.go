package conform

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

var fairPreemptionFamily = &Family{
	Name: "fair-preemption", Generate: generateFairPreemption, Settle: Side.AwaitUpdate, Compare: FinalHoldings,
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
	shield
	obstacles
)

// generateFairPreemption has A fill the cluster and B arrive. Only A can lose containers, and the
// nodes are alike, because Hadoop chooses among equal victims in the order of hash tables whose keys
// depend on when it started.
func generateFairPreemption(d Dice, c *Case) {
	g := &generator{Dice: d, Case: c}
	c.useFair(quickTick)
	c.Set(settings.FairPreemption.Name(), true)
	c.Set(settings.FairAssignMultiple.Name(), true)
	c.Set(settings.FairDynamicMaxAssign.Name(), false)
	inTheWay := obstacle(d.IntN(int(obstacles) + 2))
	if c.Set(settings.FairKillDelay.Name(), soonMillis); inTheWay == longKillDelay {
		c.Set(settings.FairKillDelay.Name(), neverMillis)
	}
	c.Set(settings.FairRecheckDelay.Name(), neverMillis)
	timeout := g.preemptionQueues(inTheWay)

	node := Node{Size: Size{MB: 8192, VCores: Pick[int64](d, 8, 16)}}
	c.Nodes = slices.Repeat([]Node{node}, d.Between(3, 5))
	held := Size{MB: Pick[cluster.MB](d, 1024, 1024, 2048, 2048, 4096), VCores: Pick[int64](d, 1, 1, 2)}
	switch {
	case inTheWay == lowUtilization:
		held.MB = Pick[cluster.MB](d, 5120, 6144)
	case held.MB == 1024:
		held.VCores = 1
	}
	wanted := Size{MB: min(held.MB*Pick[cluster.MB](d, 1, 1, 2), max(held.MB, 4096)), VCores: held.VCores}
	add := func(steps ...Step) { c.Steps = append(c.Steps, steps...) }
	if d.Chance(15) { // a shielded application that would otherwise be a victim too
		c.Set(settings.FairPreemptable.Name("root.c"), false)
		add(Step{Op: Submit, App: "S", User: "cy", Queue: "c"}, Step{Op: Ask, App: "S", Size: held, Count: int(node.MB / held.MB)}, Step{Op: Rounds, Count: 1})
	}
	add(Step{Op: Submit, App: "A", User: "ann", Queue: "a"}, Step{Op: Ask, App: "A", Size: held, Count: 50}, Step{Op: Rounds, Count: 2})
	add(Step{Op: Submit, App: "B", User: "bob", Queue: Pick(d, "p.b", "p.b", "p.b", "p.b", "a")})
	asks := []int{Pick(d, 2, 5, 9, 30, 30)}
	if inTheWay == secondAsk {
		asks = []int{d.Between(1, 2), 30}
	}
	for i, count := range asks {
		add(Step{Op: Ask, App: "B", RequestID: int64(i), Size: wanted, Count: count})
		add(Step{Op: Wait, Millis: timeout*1000 + killWaitMillis}, Step{Op: Rounds, Count: 3})
	}
}

// preemptionQueues returns the timeout that a case has to wait out, in seconds.
func (g *generator) preemptionQueues(inTheWay obstacle) (timeout int) {
	const late = "root.p.b"
	g.Set(settings.FairDefaultOrdering.Name(), Pick(g.Dice, "fair", "drf"))
	g.Set(settings.FairQueues.Name("root"), "a,c,p")
	g.Set(settings.FairQueues.Name("root.p"), "b,c")
	g.maybe(80, settings.FairWeight.Name("root.p"), 0.5, 2, 4, 9)
	g.maybe(75, Pick(g.Dice, settings.FairThreshold.Name("root.p"), settings.FairDefaultThreshold.Name()), 0.3, 0.8, 1, 1)
	if inTheWay == shield {
		g.Set(settings.FairPreemptable.Name(Pick(g.Dice, "root.a", "root")), false)
	}
	timeout = Pick(g.Dice, 0, 0, 0, 1)
	written := timeout
	if inTheWay == longTimeout {
		written = neverSeconds
	}
	if g.Chance(35) {
		g.Set(settings.FairMinResources.Name(late), inGB(g.Between(2, 12)))
		g.Set(Pick(g.Dice, settings.FairMinShareTimeout.Name(late), settings.FairDefaultMinShareTimeout.Name()), written)
		if g.Chance(70) {
			return timeout
		}
	}
	g.Set(Pick(g.Dice, settings.FairFairShareTimeout.Name("root.p"), settings.FairDefaultFairShareTimeout.Name()), written)
	return timeout
}
