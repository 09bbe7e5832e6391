package fair

import (
	"fmt"
	"slices"

	"allocbench/allocator/cluster"
	policy "allocbench/internal/policy/fair"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
	"allocbench/internal/view/refusal"
)

// Layout implements [scheduler.Scheduler].
func (Scheduler) Layout(v *settings.Values, extras cluster.Extras) (scheduler.Layout, error) {
	config, err := Config(v, extras)
	if err != nil {
		return scheduler.Layout{}, err
	}
	layout := scheduler.Layout{
		Step: config.Increment, Largest: config.Maximum.Memory, Labels: map[string]bool{"": true},
		Allot:          func(_ string, total cluster.Resources) []scheduler.Queue { return allot(config, total) },
		SharesNeedSize: hasAbsoluteBounds(config.Root), NotCreated: map[string]string{},
		ShareTitle: "Steady share", Legend: "The steady share is what a queue gets while all are busy. Masters is its AM limit at that share.",
	}
	layout.Step.Memory *= max(1, (config.Minimum.Memory+layout.Step.Memory-1)/layout.Step.Memory)
	layout.Step.VCores *= max(1, (config.Minimum.VCores+layout.Step.VCores-1)/layout.Step.VCores)
	for path, why := range config.NotCreated {
		layout.NotCreated[path] = refusal.Text(why)
	}
	return layout, nil
}

func allot(config *policy.Config, total cluster.Resources) (queues []scheduler.Queue) {
	for _, q := range config.SteadyShares(total) {
		queue := scheduler.Queue{
			Path: q.Path, Ordering: string(q.Ordering), Written: fmt.Sprintf("%gw", q.Weight), Leaf: !q.IsParent, Closed: q.MaxRunningApps == 0,
			Remarks: remarks(q.Queue, config), Weight: float64(q.Weight), Share: q.Share, Maximum: q.Limit,
		}
		if !q.Min.IsZero() {
			queue.Minimum = &q.Min
		}
		if queue.Leaf {
			queue.Masters = new(q.MasterLimit.Min(total))
		}
		queues = append(queues, queue)
	}
	return queues
}

// hasAbsoluteBounds reports whether minimums or maximums change the shares by an amount that depends on the cluster's size.
func hasAbsoluteBounds(q *policy.Queue) bool {
	return q.Min.Memory > 0 || q.Max.Fraction == nil && q.Max.Amount.Memory < cluster.MB(settings.NoLimit) ||
		slices.ContainsFunc(q.Children, hasAbsoluteBounds)
}

func remarks(q *policy.Queue, config *policy.Config) (remarks []string) {
	if q.MaxRunningApps < settings.NoLimit {
		remarks = append(remarks, fmt.Sprintf("%d at once", q.MaxRunningApps))
	}
	if !config.Preemption.Enabled || q.IsParent {
		return remarks
	}
	if q.FairShareTimeout < settings.Forever {
		remarks = append(remarks, fmt.Sprintf("preempts to %g%% of its share after %s", 100*q.FairShareThreshold, q.FairShareTimeout))
	}
	if q.MinShareTimeout < settings.Forever && !q.Min.IsZero() {
		remarks = append(remarks, fmt.Sprintf("preempts to its minimum after %s", q.MinShareTimeout))
	}
	if !q.Preemptable {
		remarks = append(remarks, "shielded")
	}
	return remarks
}
