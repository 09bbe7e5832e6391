package conform

import (
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// The Capacity Scheduler's preemption runs on a timer, so it is left to finish after every step.
var (
	preemptionFamily = &Family{
		Name: "preemption", Generate: generatePreemption, Settle: Side.AwaitPreemption, Compare: FinalHoldings, Rules: preemptionRules,
	}
	inQueuePreemptionFamily = &Family{
		Name: "preemption-in-queue", Generate: generateInQueuePreemption, Settle: Side.AwaitPreemption, Compare: FinalHoldings,
		Rules: inQueuePreemptionRules,
	}
)

const (
	monitorInterval = 10 * time.Millisecond
	// warningTime is long enough that what the policy sees in the middle of a heartbeat kills nothing.
	warningTime = 60 * time.Millisecond
)

// contest builds a case in which some applications fill the cluster and others then arrive.
type contest struct {
	*generator
	total cluster.Resources
	apps  int
}

func newContest(d Dice, c *Case) *contest {
	g := &contest{generator: &generator{Dice: d, Case: c}}
	c.Groups = maps.Clone(groups)
	g.Set(settings.AsyncEnable.Name(), false)
	g.Set(settings.MonitorEnable.Name(), true)
	g.Set(settings.PreemptionInterval.Name(), monitorInterval.Milliseconds())
	g.Set(settings.PreemptionWait.Name(), warningTime.Milliseconds())
	g.Set(settings.OffSwitchPerHeartbeat.Name(), 100)
	g.Set(settings.MaxApplicationPriority.Name(), 10)
	g.Set(settings.MaxAMPercent.Name(), Pick(d, 0.5, 1))
	if g.Chance(45) {
		g.Set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
	}
	node := Node{Size: Size{MB: Pick[cluster.MB](d, 16384, 20480, 24576), VCores: Pick[int64](d, 16, 20, 32)}}
	c.Nodes = slices.Repeat([]Node{node}, d.Between(2, 3))
	g.total = node.resources().Times(int64(len(c.Nodes)))
	return g
}

// split lists a parent's children with guarantees in steps of 5%, and returns their paths.
func (g *contest) split(parent, names string) []string {
	g.Set(settings.Queues.Name(parent), names)
	children, left := g.childrenOf(parent), 20
	order := g.Perm(len(children))
	for i, child := range order {
		steps := left
		if others := len(children) - 1 - i; others > 0 {
			steps = g.Between(2, min(12, left-2*others))
		}
		g.Set(settings.QueueCapacity.Name(children[child]), 5*steps)
		left -= steps
	}
	return children
}

// arrive has an application ask for a percentage of the cluster's memory, and gives it time to get that.
func (g *contest) arrive(submit Step, percent int) {
	submit.Op, submit.App = Submit, string(rune('A'+g.apps))
	g.apps++
	size := Size{MB: Pick[cluster.MB](g.Dice, 1024, 1024, 2048, 2048, 3072, 4096), VCores: Pick[int64](g.Dice, 1, 1, 1, 2, 3)}
	count := max(1, int(g.total.Memory)*percent/100/int(size.MB))
	g.Steps = append(g.Steps, submit, Step{Op: Ask, App: submit.App, Priority: 1, Size: size, Count: count}, Step{Op: Rounds, Count: 1})
	if submit.MB > 0 { // its master takes the first heartbeat
		g.Steps[len(g.Steps)-1].Count++
	}
}

// master returns the size of a managed master in a percentage of calls.
func (g *contest) master(percent int) Size {
	if !g.Chance(percent) {
		return Size{}
	}
	return Size{MB: Pick[cluster.MB](g.Dice, 1024, 2048, 4096), VCores: 1}
}

func generatePreemption(d Dice, c *Case) {
	g := newContest(d, c)
	g.maybe(65, settings.PreemptionDeadZone.Name(), 0, 0.5, 1, 1, 2)
	g.maybe(75, settings.PreemptionPerRound.Name(), 0.03, 0.05, 0.05, 0.5, 1, 1, 1)
	g.maybe(45, settings.PreemptionNaturalTermination.Name(), 0.05, 0.5, 1, 1)
	leaves := g.contestedQueues()
	g.Shuffle(len(leaves), func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	holders, early, managed := g.Between(1, 2), g.Between(1, 2), 0
	if g.Chance(40) { // the last to come holds little, so preemption gets as far as its master
		holders, early, managed = 1, 2, 100
	}
	if g.Chance(27) {
		g.Set(settings.QueueDisablePreemption.Name(Pick(d, leaves[0], leaves[0][:len("root.a")])), true)
	}
	for range early {
		g.arrive(Step{User: Pick(d, users...), Queue: leaves[0], Priority: Pick[int32](d, 0, 0, 3), Size: g.master(managed)}, g.Between(15+managed/5, 45))
	}
	g.arrive(Step{User: Pick(d, users...), Queue: leaves[holders-1], Priority: Pick[int32](d, 0, 0, 3), Size: g.master(managed)}, 100)
	for _, leaf := range leaves[holders:min(len(leaves), holders+Pick(d, 1, 2, 2))] {
		g.maybe(25, settings.QueueUserLimitFactor.Name(leaf), 0.2, 0.5)
		g.arrive(Step{User: Pick(d, users...), Queue: leaf, Size: g.master(managed / 3)}, Pick(d, 15, 30, 60, 100))
	}
	g.Steps = append(g.Steps, Step{Op: Rounds, Count: 2})
}

// contestedQueues builds a flat or a nested tree, and returns its leaves.
func (g *contest) contestedQueues() (leaves []string) {
	nested, ranked := g.Chance(50), g.Chance(65)
	tops := g.split("root", Pick(g.Dice, "a,b,c", "a,b,c,d"))
	for i, top := range tops {
		if nested && i < 2 {
			leaves = append(leaves, g.split(top, "x,y")...)
		} else {
			leaves = append(leaves, top)
		}
		if ranked {
			g.Set(settings.QueueOrdering.Name("root"), "priority-utilization")
			g.Set(settings.QueuePriority.Name(top), g.Between(0, 3))
		}
	}
	for _, leaf := range leaves {
		g.Set(settings.QueueUserLimitFactor.Name(leaf), 100)
		g.maybe(25, settings.QueueOrdering.Name(leaf), "fair")
	}
	return leaves
}

func generateInQueuePreemption(d Dice, c *Case) {
	const leaf = "root.a"
	g := newContest(d, c)
	g.Set(settings.IntraQueuePreemption.Name(), true)
	g.maybe(45, settings.IntraQueueOrder.Name(), "priority_first")
	g.maybe(45, settings.IntraQueueLimit.Name(), 0, 0, 0.02, 0.5, 1)
	g.maybe(20, settings.IntraQueueThreshold.Name(), 0.9, 3, 3)
	g.maybe(50, settings.PreemptionPerRound.Name(), 0.3, 1)
	g.maybe(25, Pick(d, settings.QueueDisableIntraPreemption.Name("root"), settings.QueueDisableIntraPreemption.Name(leaf)), true)
	share := Pick(d, 50, 70, 90)
	g.Set(settings.Queues.Name("root"), "a,b")
	g.Set(settings.QueueCapacity.Name(leaf), share)
	g.Set(settings.QueueCapacity.Name("root.b"), 100-share)
	g.Set(settings.QueueUserLimitFactor.Name(leaf), 100)
	g.maybe(85, settings.QueueUserLimitPercent.Name(leaf), 10, 25, 50)
	g.maybe(45, settings.QueueOrdering.Name(leaf), "fair")
	managed := Pick(d, 0, 0, 100)
	for range g.Between(0, 2) {
		g.arrive(Step{User: Pick(d, "ann", "ann", "bob"), Queue: leaf, Priority: Pick[int32](d, 0, 0, 2), Size: g.master(managed)}, g.Between(15, 40))
	}
	g.arrive(Step{User: Pick(d, "ann", "ann", "bob"), Queue: leaf, Size: g.master(managed)}, 100)
	for range g.Between(1, 2) {
		queue := Pick(d, leaf, leaf, leaf, leaf, leaf, "root.b")
		g.arrive(Step{User: Pick(d, users...), Queue: queue, Priority: Pick[int32](d, 0, 0, 2, 5), Size: g.master(managed / 2)}, Pick(d, 15, 30, 60))
	}
	g.Steps = append(g.Steps, Step{Op: Rounds, Count: 2})
}
