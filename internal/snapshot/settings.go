package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/scheduler"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
)

// Complete adds to the settings, read from configuration files, what only the replies tell: the
// scheduler in use, its extra resources and perhaps its queues.
// hasAllocations and hasSite say whether an allocation file and yarn-site.xml, in any form, were read.
func (s *Snapshot) Complete(values *settings.Values, hasAllocations, hasSite bool) error {
	f := &settings.Filler{Values: values, At: s.root.Place()}
	f.Set(settings.SchedulerClass.Name(), s.scheduler.Facts().Class)
	f.Set(settings.ResourceNames.Name(), strings.Join(s.Extras, ","))
	if slices.ContainsFunc(s.Nodes, func(n cluster.NodeSpec) bool { return n.Label != "" }) {
		f.Set(settings.NodeLabelsEnabled.Name(), true)
	}
	s.fillMaximumAllocation(f)
	s.fillSharedLabels(f)
	if schedulers.Of(values) != s.scheduler {
		s.Notes = append(s.Notes, "The snapshot was taken under the other scheduler: its load is replayed under the one that the settings name.")
		return cmp.Or(f.Err, s.root.Err())
	}
	saved := scheduler.Snapshot{Root: s.root, Extras: s.Extras, HasAllocations: hasAllocations}
	for _, app := range s.Apps {
		saved.MaxPriority = max(saved.MaxPriority, app.Priority)
	}
	notes, err := s.scheduler.Complete(f, saved)
	s.Notes = append(s.Notes, notes...)
	s.inferMinimumAllocation(f, hasSite)
	return cmp.Or(err, f.Err, s.root.Err())
}

// inferMinimumAllocation serves releases whose replies lack it. The Capacity Scheduler rounds every
// container and every limit on masters up to a multiple of it.
func (s *Snapshot) inferMinimumAllocation(f *settings.Filler, hasSite bool) {
	key := settings.MinimumAllocationMB
	if key.IsSet(f.Values) || hasSite {
		return
	}
	var step cluster.MB
	for _, leaf := range s.root.Leaves() {
		for _, owner := range append(leaf.Child("users").List("user"), leaf.Object) {
			for _, usage := range owner.Child("resources").List("resourceUsagesByPartition") {
				for _, field := range []string{"used", "pending", "amUsed", "amLimit", "userAmLimit"} {
					for amount := cluster.MB(usage.Child(field).Amount("memory")); amount > 0; {
						step, amount = amount, step%amount
					}
				}
			}
		}
	}
	if step > 0 {
		if usual := key.Get(f.Values); step%usual == 0 {
			step = usual
		}
		s.GuessedMinimum = step
		f.Set(key.Name(), step)
		s.Notes = append(s.Notes, fmt.Sprintf("The replies do not give %s. It is taken to be %d MB, of which all their amounts are multiples.", key.Name(), step))
	}
}

// fillMaximumAllocation falls back on the largest node, since older releases do not report it.
func (s *Snapshot) fillMaximumAllocation(f *settings.Filler) {
	var largest cluster.Resources
	for _, leaf := range s.root.Leaves() {
		largest = largest.Max(leaf.Child("maximumAllocation").Resources(nil)).Max(leaf.Child("maxContainerAllocation").Resources(nil))
	}
	if largest.Memory == 0 {
		for _, node := range s.Nodes {
			largest = largest.Max(node.Size)
		}
		if !settings.MaximumAllocationMB.IsSet(f.Values) {
			s.Notes = append(s.Notes, fmt.Sprintf("Neither the replies nor the files give %s, so it is taken to be the largest node's %d MB.",
				settings.MaximumAllocationMB.Name(), largest.Memory))
		}
	}
	f.Set(settings.MaximumAllocationMB.Name(), largest.Memory)
	f.Set(settings.MaximumAllocationVCores.Name(), largest.VCores)
}
