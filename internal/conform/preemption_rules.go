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
	{Name: "user limits cap demand", Without: setInLeaves(settings.QueueUserLimitFactor.Name, 100)},
	{Name: "balance above the guarantees", Without: unset(settings.PreemptionBalance.Name())},
	{Name: "reserved containers as demand", Without: unset(settings.PreemptionReservedIsDemand.Name())},
	{Name: "borrowed containers", Seen: func(t Transcript) bool {
		return t.Config[settings.NonExclusiveLabels.Name()] != "" && t.killedIn(func(string) bool { return true })
	}},
	{Name: "masters go last", Seen: outlivedTasks},
	{Name: "dominant calculator", Without: unset(settings.ResourceCalculator.Name())},
}

var inQueuePreemptionRules = []Rule{
	{Name: "user limit first", Without: where(settings.IntraQueueOrder.Name(), "", set(settings.IntraQueueOrder.Name(), "priority_first"))},
	{Name: "priority first", Without: where(settings.IntraQueueOrder.Name(), "priority_first", set(settings.IntraQueueOrder.Name(), "userlimit_first"))},
	{Name: "application priorities", Without: eachStep(Submit, func(s *Step) { s.Priority = 0 })},
	{Name: "minimum-user-limit-percent", Without: unset(".minimum-user-limit-percent")},
	{Name: "preemption under FIFO ordering", Without: where(settings.QueueOrdering.Name("root.a"), "", set(settings.IntraQueuePreemption.Name(), false))},
	{Name: "preemption under fair ordering", Without: where(settings.QueueOrdering.Name("root.a"), "fair", set(settings.IntraQueuePreemption.Name(), false))},
	{Name: "minimum-threshold", Without: set(settings.IntraQueueThreshold.Name(), 0)},
	{Name: "max-allowable-limit", Without: set(settings.IntraQueueLimit.Name(), 1)},
	{Name: "disable_preemption", Without: unset(".disable_preemption")},
	{Name: "dominant calculator", Without: unset(settings.ResourceCalculator.Name())},
}

func (t Transcript) killedIn(matches func(queue string) bool) bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Op == Submit && t.Final[s.App].Killed > 0 && matches(s.Queue) })
}

// outlivedTasks reports whether a master lost all its containers and was spared.
func outlivedTasks(t Transcript) bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool {
		final := t.Final[s.App]
		return s.managed() && final.Killed > 0 && final.Containers == 0 && final.Refused == ""
	})
}
