package conform

import (
	"strings"

	"allocbench/internal/settings"
)

var capacityFamily = &Family{Name: "capacity", Generate: generateCapacity, Compare: EveryGrant, Rules: capacityRules}

const (
	label = "x"
	// skipMultiplier keeps a slow machine from making nodes look silent.
	skipMultiplier = 1000
	sortByUsage    = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy"
)

var (
	users = []string{"ann", "bob", "cy"}
	// groups is the same in every case, since Hadoop reads it only at start-up.
	groups = map[string][]string{"ann": {"eng"}, "bob": {"eng", "ops"}, "cy": {"ops"}}
	// largest is the largest container that a case asks for. The first node can hold it and never
	// leaves, because Hadoop lowers the maximum allocation to its nodes' only some time after it starts.
	largest = Size{MB: 8192, VCores: 4, GPUs: 2}
)

func generateCapacity(g *generator) {
	g.labels, g.racks, g.fragmented = g.chance(20), g.chance(85), g.chance(22)
	g.process()
	g.scheduler()
	g.cluster()
	g.queues()
	g.workload()
	if g.labels {
		g.labelRules()
	}
}

// labelRules changes who may use the labelled nodes.
func (g *generator) labelRules() {
	g.maybe(70, settings.NonExclusiveLabels.Name(), label)
	separate := g.chance(30)
	for _, path := range g.listedQueues("root") {
		if g.childrenOf(path) != nil {
			continue
		}
		if share := settings.LabelCapacity.Name(path, label); strings.TrimSuffix(g.Config[share], "w") == "0" && strings.Count(path, ".") == 1 {
			g.Set(settings.QueueLabels.Name(path), "other")
			unset(share, settings.LabelMaximumCapacity.Name(path, label))(g.Case)
		}
		if ordering := settings.QueueOrdering.Name(path); separate && g.Config[ordering] == "" {
			g.Set(ordering, "fifo-with-partitions")
			g.Set(settings.QueueSeparateLabels.Name(path), label)
		}
	}
	// The rest take a restart, so they go only with the commonest process.
	if g.Config[settings.ResourceCalculator.Name()]+g.Config[settings.MultiNodeEnabled.Name()]+g.Config[settings.MinimumAllocationMB.Name()] != "" {
		return
	}
	switch g.IntN(3) {
	case 0:
		g.Set(settings.MasterLabel.Name(), label)
	case 1:
		g.Set(settings.MastersBorrow.Name(), true)
		g.Set(settings.EnforcedLabels.Name(), label)
	}
}

// process chooses the settings that take a restart to change, from few enough combinations that
// most cases share a process.
func (g *generator) process() {
	g.Set(settings.AsyncEnable.Name(), false)
	g.Set(settings.NodeLabelsEnabled.Name(), true)
	dominant, multiNode := g.chance(45), g.chance(16)
	if dominant {
		g.Set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
		g.Set(settings.ResourceNames.Name(), gpu)
		g.gpus = g.chance(55)
	}
	switch {
	case multiNode:
		// Sorting for each attempt takes the sorter's timer out of the case.
		g.Set(settings.MultiNodeEnabled.Name(), true)
		g.Set(settings.MultiNodePolicyNames.Name(), "usage")
		g.Set(settings.MultiNodePolicyClass.Name("usage"), sortByUsage)
		g.Set(settings.MultiNodeSortingInterval.Name("usage"), 0)
		g.Set(settings.SkipNodeMultiplier.Name(), skipMultiplier)
		if g.chance(85) {
			g.Set(settings.MultiNodePolicy.Name(), "usage")
		}
	case g.chance(25):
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
