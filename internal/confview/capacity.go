package confview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
)

func (v *View) addCapacityQueues(totals map[string]cluster.Resources) error {
	config, err := yarnconf.Capacity(v.values, v.extras)
	if err != nil {
		return err
	}
	v.Scheduler, v.memoryOnly = "capacity", config.Calculator == cluster.MemoryOnly
	labels := map[string]bool{}
	for q := range config.Queues() {
		for label, share := range q.Shares {
			labels[label] = labels[label] || label == "" || q.Parent != nil && share.Capacity[0].Value > 0
		}
	}
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		total, known := totals[label]
		if !known && !labels[label] {
			continue
		}
		p := partition{config, label, whole{cmp.Or(total, vast), known}}
		parts := config.Allot(label, p.total)
		for q := range config.Queues() {
			if q.CanUse(label) {
				v.Queues = append(v.Queues, p.describe(q, parts[q.Path], v.values))
			}
		}
	}
	return nil
}

type partition struct {
	*capacity.Config
	label string
	whole
}

func (p partition) describe(q *capacity.QueueConfig, part capacity.Allotment, values *settings.Values) Queue {
	key := settings.QueueCapacity.Name(q.Path)
	if p.label != "" {
		key = settings.LabelCapacity.Name(q.Path, p.label)
	}
	entry, _ := values.Entry(key)
	queue := Queue{
		Path: q.Path, Partition: p.label, Leaf: q.Leaf, Written: entry.Value, Ordering: q.Ordering.String(),
		Share: p.amount(part.Guarantee), Maximum: p.amount(part.Maximum), Remarks: capacityRemarks(q),
	}
	if !q.Leaf {
		return queue
	}
	perUser := part.Maximum
	if q.UserLimitFactor >= 0 && part.Guarantee.Memory > 0 {
		perUser = p.limit(part.Guarantee, q.UserLimitFactor).Min(part.Maximum)
	}
	queue.PerUser = p.amount(perUser)
	queue.Masters = p.amount(p.limit(part.Guarantee.Max(part.Maximum), max(0, q.AMPercent(p.label))))
	return queue
}

// limit returns r times factor, rounded up to whole containers. People write huge factors for "no limit".
func (p partition) limit(r cluster.Resources, factor float32) cluster.Resources {
	amounts := r.Array()
	for i, step := range p.Minimum.Array() {
		step = max(1, step)
		scaled := int64(min(float64(amounts[i])*float64(factor), cluster.Boundless))
		amounts[i] = (scaled + step - 1) / step * step
	}
	return cluster.FromArray(amounts)
}

func capacityRemarks(q *capacity.QueueConfig) (remarks []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			remarks = append(remarks, fmt.Sprintf(format, args...))
		}
	}
	add(q.Stopped, "stopped")
	add(q.Creation != capacity.NoCreation, "creates queues")
	add(q.Priority != 0, "priority %d", q.Priority)
	add(q.MaxParallel < capacity.NoLimit, "%d at once", q.MaxParallel)
	add(q.Leaf && q.UserLimitPercent < 100, "users get %g%%+", q.UserLimitPercent)
	add(q.Leaf && q.Preemptable, "preemptable")
	add(strings.TrimSpace(q.DefaultLabel) != "", "asks for %s", q.DefaultLabel)
	return remarks
}
