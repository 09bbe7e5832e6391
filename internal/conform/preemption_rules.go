package conform

import (
	"slices"
	"strings"

	"allocbench/internal/settings"
)

var preemptionRules = []Rule{
	{Name: "preemption in a flat tree", Seen: func(t Transcript) bool {
		return t.killedIn(func(string) bool { return t.childrenOf("root.a") == nil })
	}},
	{Name: "preemption in a nested tree", Seen: func(t Transcript) bool {
		return t.killedIn(func(queue string) bool { return strings.Count(queue, ".") > 1 })
	}},
	{Name: "dead zone", Without: set(settings.PreemptionDeadZone.Name(), 0)},
	{Name: "allowance per round", Without: set(settings.PreemptionPerRound.Name(), 1)},
	{Name: "natural termination", Without: set(settings.PreemptionNaturalTermination.Name(), 1)},
	{Name: "disable_preemption", Without: unset(".disable_preemption")},
	{Name: "queue priorities", Without: unset(".priority")},
	{Name: "user limits cap demand", Without: eachLeaf(func(c *Case, path string) { c.Set(settings.QueueUserLimitFactor.Name(path), 100) })},
	{Name: "masters go last", Seen: outlivedTasks},
	{Name: "dominant calculator", Without: unset(settings.ResourceCalculator.Name())},
}

var inQueuePreemptionRules = []Rule{
	{Name: "user limit first", Without: swapOrder("", "priority_first")},
	{Name: "priority first", Without: swapOrder("priority_first", "userlimit_first")},
	{Name: "application priorities", Without: eachStep(Submit, func(s *Step) { s.Priority = 0 })},
	{Name: "minimum-user-limit-percent", Without: unset(".minimum-user-limit-percent")},
	{Name: "preemption under FIFO ordering", Without: offUnder("")},
	{Name: "preemption under fair ordering", Without: offUnder("fair")},
	{Name: "minimum-threshold", Without: set(settings.IntraQueueThreshold.Name(), 0)},
	{Name: "max-allowable-limit", Without: set(settings.IntraQueueLimit.Name(), 1)},
	{Name: "disable_preemption", Without: unset(".disable_preemption")},
	{Name: "dominant calculator", Without: unset(settings.ResourceCalculator.Name())},
}

// swapOrder changes what decides first within a queue, in the cases that have it written as from.
func swapOrder(from, to string) func(*Case) {
	return func(c *Case) {
		if key := settings.IntraQueueOrder.Name(); c.Config[key] == from {
			c.Set(key, to)
		}
	}
}

// offUnder turns preemption within queues off, in the cases whose contested leaf has an ordering.
func offUnder(ordering string) func(*Case) {
	return func(c *Case) {
		if c.Config[settings.QueueOrdering.Name("root.a")] == ordering {
			c.Set(settings.IntraQueuePreemption.Name(), false)
		}
	}
}

func (t Transcript) killedIn(matches func(queue string) bool) bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Op == Submit && t.Final[s.App].Killed > 0 && matches(s.Queue) })
}

// outlivedTasks reports whether a master lost all its containers and was spared.
func outlivedTasks(t Transcript) bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool {
		final := t.Final[s.App]
		return s.Op == Submit && s.MB > 0 && final.Killed > 0 && final.Containers == 0 && final.Refused == ""
	})
}
