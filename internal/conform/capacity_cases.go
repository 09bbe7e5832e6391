package conform

import (
	"maps"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

var capacityFamily = &Family{Name: "capacity", Generate: generateCapacity, Compare: EveryGrant, Rules: capacityRules}

const (
	label = "x"
	// patientMultiplier keeps a slow machine from making nodes look silent.
	patientMultiplier = 1000
	sortByUsage       = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy"
)

var (
	users = []string{"ann", "bob", "cy"}
	// groups is the same in every case, since Hadoop reads it only at start-up.
	groups = map[string][]string{"ann": {"eng"}, "bob": {"eng", "ops"}, "cy": {"ops"}}
	// largest is the largest container that a case asks for. The first node can hold it and never
	// leaves, because Hadoop lowers the maximum allocation to its nodes' only some time after it starts.
	largest = Size{MB: 8192, VCores: 4, GPUs: 2}
)

// generator builds a case. Its cluster and workload also serve the Fair Scheduler's families.
type generator struct {
	Dice
	*Case
	gpus, labels, racks bool
	fragmented          bool // the case opens with room on every node, but not enough on any
	leaves              []*leafQueue
}

func generateCapacity(d Dice, c *Case) {
	g := &generator{Dice: d, Case: c, labels: d.Chance(20), racks: d.Chance(85), fragmented: d.Chance(22)}
	c.Groups = maps.Clone(groups)
	g.process()
	g.scheduler()
	g.cluster()
	g.queues()
	g.workload()
}

// process chooses the settings that take a restart to change, from few enough combinations that
// most cases share a process.
func (g *generator) process() {
	g.Set(settings.AsyncEnable.Name(), false)
	g.Set(settings.NodeLabelsEnabled.Name(), true)
	dominant, multiNode := g.Chance(45), g.Chance(16)
	if dominant {
		g.Set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
		g.Set(settings.ResourceNames.Name(), gpu)
		g.gpus = g.Chance(55)
	}
	switch {
	case multiNode:
		// Sorting for each attempt takes the sorter's timer out of the case.
		g.Set(settings.MultiNodeEnabled.Name(), true)
		g.Set(settings.MultiNodePolicyNames.Name(), "usage")
		g.Set(settings.MultiNodePolicyClass.Name("usage"), sortByUsage)
		g.Set(settings.MultiNodeSortingInterval.Name("usage"), 0)
		g.Set(settings.SkipNodeMultiplier.Name(), patientMultiplier)
		if g.Chance(85) {
			g.Set(settings.MultiNodePolicy.Name(), "usage")
		}
	case g.Chance(25):
		g.Set(settings.MinimumAllocationMB.Name(), 768)
	}
}

func (g *generator) scheduler() {
	g.maybe(60, settings.OffSwitchPerHeartbeat.Name(), 2, 3, 5, 100)
	g.maybe(20, settings.AssignmentsPerHeartbeat.Name(), -1, 2, 3)
	g.maybe(8, settings.MultipleAssignments.Name(), false)
	g.maybe(15, settings.ReservationsContinueLooking.Name(), false)
	g.maybe(40, settings.NodeLocalityDelay.Name(), -1, 0, 1, 2, 3)
	g.maybe(30, settings.RackLocalityDelay.Name(), 0, 1, 3)
	g.maybe(25, settings.RackLocalityFullReset.Name(), false)
	g.maybe(80, settings.MaxApplicationPriority.Name(), 2, 10)
	g.maybe(65, settings.MaxAMPercent.Name(), 0.05, 0.05, 0.2, 0.3, 0.5, 1, 1)
	g.maybe(6, settings.MaxApplications.Name(), 4, 6, 10)
	g.maybe(14, settings.UserDefaultMaxParallelApps.Name(), 1, 2)
}

// maybe gives a setting one of the values in a percentage of cases.
func (g *generator) maybe(percent int, key string, values ...any) {
	if g.Chance(percent) {
		g.Set(key, Pick(g.Dice, values...))
	}
}

func (g *generator) cluster() {
	first := g.node()
	first.Size = sizeOf(first.resources().Max(largest.resources()))
	if !g.gpus {
		first.GPUs = 0
	}
	count, mixed := g.Between(2, 6), g.Chance(70)
	if g.fragmented {
		first.MB, count, mixed = largest.MB, g.Between(5, 6), false
		g.Set(settings.UserLimitFactor.Name(), -1)
	}
	g.Nodes = slices.Repeat([]Node{first}, count)
	for i := 1; i < len(g.Nodes); i++ {
		node := g.node()
		if !mixed {
			node.Size = first.Size
		}
		if g.labels && (i == len(g.Nodes)-1 || g.Chance(25)) {
			node.Label = label
		}
		g.Nodes[i] = node
	}
}

func (g *generator) node() Node {
	node := Node{Size: Size{MB: Pick[cluster.MB](g.Dice, 4096, 6144, 8192, 10000, 12288, 16384, 24576), VCores: Pick[int64](g.Dice, 4, 6, 8, 12, 16)}}
	if g.gpus {
		node.GPUs = Pick[int64](g.Dice, 0, 2, 4)
	}
	if g.racks {
		node.Rack = Pick(g.Dice, "/r1", "/r2", "/r3")
	}
	return node
}
