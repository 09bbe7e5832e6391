package confview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/fairconf"
	"allocbench/internal/policy/fair"
	"allocbench/internal/settings"
)

func (v *View) addFairQueues() error {
	config, err := fairconf.Config(v.values, v.extras)
	if err != nil {
		return err
	}
	v.Scheduler = "fair"
	v.Warnings = append(v.Warnings, fairconf.Caveats(v.values)...)
	all := whole{*cmp.Or(v.Total, &vast), v.Total != nil}
	// Minimums and maximums bend the shares by an amount that depends on the cluster's size.
	sharesKnown := all.known || !hasAbsoluteBounds(config.Root)
	for _, steady := range config.SteadyShares(all.total) {
		queue := Queue{
			Path: steady.Path, Leaf: !steady.IsParent, Written: fmt.Sprintf("%gw", steady.Weight), Ordering: string(steady.Ordering),
			Remarks: fairRemarks(steady.Queue, config),
		}
		queue.Maximum = all.amount(steady.Limit)
		if !steady.Min.IsZero() {
			queue.Minimum = Amount{Resources: &steady.Min}
		}
		if sharesKnown {
			queue.Share = all.amount(steady.Share)
			if queue.Leaf {
				queue.Masters = all.amount(steady.MasterLimit.Min(all.total))
			}
		}
		v.Queues = append(v.Queues, queue)
	}
	if !sharesKnown {
		v.Warnings = append(v.Warnings, "Some queues have limits in MB, so their shares cannot be shown without the cluster's size.")
	}
	for _, path := range slices.Sorted(maps.Keys(config.Unborn)) {
		v.Queues = append(v.Queues, Queue{Path: path, Remarks: []string{"never created: " + config.Unborn[path]}})
	}
	return nil
}

func hasAbsoluteBounds(q *fair.Queue) bool {
	return q.Min.Memory > 0 || q.Max.Fraction == nil && q.Max.Amount.Memory < cluster.MB(settings.NoLimit) ||
		slices.ContainsFunc(q.Children, hasAbsoluteBounds)
}

func fairRemarks(q *fair.Queue, config *fair.Config) (remarks []string) {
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
