package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Complete adds to the settings, read from configuration files, what only the replies tell: the
// scheduler in use, its extra resources and, if no file described the queues, the Capacity Scheduler's
// queue tree. hasAllocations says whether a Fair Scheduler allocation file was read.
func (s *Snapshot) Complete(values *settings.Values, hasAllocations bool) error {
	f := filler{values: values, at: input.Place{File: s.queues.root.reply.path}, extras: s.Extras}
	class := settings.CapacitySchedulerClass
	if s.Fair {
		class = settings.FairSchedulerClass
	}
	f.set(settings.SchedulerClass.Name(), class)
	f.set(settings.ResourceNames.Name(), strings.Join(s.Extras, ","))
	if slices.ContainsFunc(s.Nodes, func(n cluster.NodeSpec) bool { return n.Label != "" }) {
		f.set(settings.NodeLabelsEnabled.Name(), "true")
	}
	f.maximumAllocation(s)
	switch {
	case settings.SchedulerClass.Get(values) != class:
		s.Notes = append(s.Notes, "The snapshot was taken under the other scheduler: its load is replayed under the one that the settings name.")
	case s.Fair && !hasAllocations:
		return f.at.Errorf("the Fair Scheduler's reply gives no weights or preemption settings; " +
			"copy fair-scheduler.xml and yarn-site.xml into the snapshot's folder, or pass them with --conf")
	case !s.Fair && !settings.Queues.IsSet(values, "root"):
		f.cluster(s)
		f.queue(s.queues.root)
		s.Notes = append(s.Notes, "The queues come from the scheduler reply. It does not show the scheduling mode, per-heartbeat limits, "+
			"locality delays, mappings, user weights or preemption, so defaults stand in; pass --conf for the real ones.")
	}
	if f.err != nil {
		return f.err
	}
	return s.queues.root.reply.err
}

// filler sets keys that are not set yet, and keeps the first error.
type filler struct {
	values *settings.Values
	at     input.Place
	extras cluster.Extras
	err    error
}

func (f *filler) set(key, value string) {
	declaration, _, _ := settings.Lookup(key)
	if _, set := f.values.Entry(key); !set && value != "" && f.err == nil && declaration.ExistsIn(f.values.Version()) {
		f.err = f.values.Set(key, value, f.at)
	}
}

// cluster sets the cluster-wide keys that the replies give away.
func (f *filler) cluster(s *Snapshot) {
	dominant, priority := false, int32(0)
	for _, leaf := range s.queues.leaves {
		// The memory-only calculator writes 1 vcore into every limit and container that it rounds.
		dominant = dominant || leaf.child("AMResourceLimit").amount("vCores") > 1
		for _, partition := range leaf.child("capacities").list("queueCapacitiesByPartition") {
			f.minimumAllocation(partition.child("configuredMinResource"))
		}
	}
	for _, app := range s.Apps {
		priority = max(priority, app.Priority)
	}
	if dominant {
		f.set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
	}
	if priority > 0 {
		f.set(settings.MaxApplicationPriority.Name(), fmt.Sprint(priority))
	}
}

// maximumAllocation falls back on the largest node, since older releases do not report it.
func (f *filler) maximumAllocation(s *Snapshot) {
	var largest cluster.Resources
	for _, leaf := range s.queues.leaves {
		largest = largest.Max(leaf.child("maximumAllocation").resources(nil)).Max(leaf.child("maxContainerAllocation").resources(nil))
	}
	if largest.Memory == 0 {
		for _, node := range s.Nodes {
			largest = largest.Max(node.Size)
		}
		if !settings.MaximumAllocationMB.IsSet(f.values) {
			s.Notes = append(s.Notes, fmt.Sprintf("Neither the replies nor the files give %s, so it is taken to be the largest node's %d MB.",
				settings.MaximumAllocationMB.Name(), largest.Memory))
		}
	}
	f.set(settings.MaximumAllocationMB.Name(), fmt.Sprint(largest.Memory))
	f.set(settings.MaximumAllocationVCores.Name(), fmt.Sprint(largest.VCores))
}

func (f *filler) minimumAllocation(resources object) {
	keys := map[string]string{settings.Memory: settings.MinimumAllocationMB.Name(), settings.VCores: settings.MinimumAllocationVCores.Name()}
	for _, entry := range resources.resourceEntries() {
		if key, ok := keys[entry.text("name")]; ok && entry.amount("minimumAllocation") > 0 {
			f.set(key, entry.text("minimumAllocation"))
		}
	}
}

func (f *filler) queue(q *queue) {
	var names []string
	for _, child := range q.children {
		names = append(names, shortName(child.path))
		f.queue(child)
	}
	f.set(settings.Queues.Name(q.path), strings.Join(names, ","))
	f.set(settings.QueueOrdering.Name(q.path), orderings[strings.ToLower(q.text("orderingPolicyInfo"))])
	f.shares(q)
	if q.path == "root" {
		return
	}
	if q.text("state") != "RUNNING" && q.has("state") {
		f.set(settings.QueueState.Name(q.path), "STOPPED")
	}
	f.set(settings.QueueLabels.Name(q.path), strings.Join(q.texts("nodeLabels"), ","))
	f.set(settings.QueueDefaultLabel.Name(q.path), partition(q.text("defaultNodeLabelExpression")))
	if largest := q.child("maximumAllocation").resources(nil); largest.Memory > 0 {
		f.set(settings.QueueMaximumAllocationMB.Name(q.path), fmt.Sprint(largest.Memory))
		f.set(settings.QueueMaximumAllocationVCores.Name(q.path), fmt.Sprint(largest.VCores))
	}
	for _, copied := range []struct {
		field string
		key   settings.Declaration
	}{
		{"userLimit", settings.QueueUserLimitPercent.Declaration()},
		{"userLimitFactor", settings.QueueUserLimitFactor.Declaration()},
		{"configuredMaxAMResourceLimit", settings.QueueMaxAMPercent.Declaration()},
		{"maxApplications", settings.QueueMaxApplications.Declaration()},
		{"maxParallelApps", settings.QueueMaxParallelApps.Declaration()},
		{"queuePriority", settings.QueuePriority.Declaration()},
		{"defaultPriority", settings.QueueDefaultPriority.Declaration()},
	} {
		if value := q.text(copied.field); value != copied.key.Default(f.values.Version()) {
			f.set(copied.key.Name(q.path), value)
		}
	}
}

// orderings are the policies that differ from the default, as successive releases name them.
var orderings = map[string]string{"fair": "fair", "fairorderingpolicy": "fair", "priority-utilization": "priority-utilization"}

func (f *filler) shares(q *queue) {
	partitions := q.child("capacities").list("queueCapacitiesByPartition")
	if len(partitions) == 0 { // before 2.8
		partitions = []object{q.object}
	}
	for _, share := range partitions {
		capacity, maximum := share.text("capacity"), share.text("maxCapacity")
		if least := share.child("configuredMinResource").resources(f.extras); least.Memory > 0 {
			capacity, maximum = f.absolute(least), f.absolute(share.child("configuredMaxResource").resources(f.extras))
		} else if share.has("weight") && share.fields["weight"].Float() >= 0 && q.text("mode") == "weight" {
			capacity = share.text("weight") + "w"
		}
		switch label := partition(share.text("partitionName")); {
		case label != "":
			f.set(settings.LabelCapacity.Name(q.path, label), capacity)
			f.set(settings.LabelMaximumCapacity.Name(q.path, label), maximum)
		case q.path != "root":
			f.set(settings.QueueCapacity.Name(q.path), capacity)
			f.set(settings.QueueMaximumCapacity.Name(q.path), maximum)
			if percent := share.fields["maxAMLimitPercentage"].Float(); percent > 0 && !q.has("configuredMaxAMResourceLimit") {
				f.set(settings.QueueMaxAMPercent.Name(q.path), fmt.Sprint(float32(percent/100)))
			}
		}
	}
}

func (f *filler) absolute(r cluster.Resources) string {
	if r.Memory == 0 {
		return ""
	}
	text := fmt.Sprintf("[memory=%d,vcores=%d", r.Memory, r.VCores)
	for slot, name := range f.extras {
		text += fmt.Sprintf(",%s=%d", name, r.Array()[2+slot])
	}
	return text + "]"
}
