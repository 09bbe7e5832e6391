package capacity

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot/reply"
)

// ReplyQueues implements [scheduler.Scheduler].
func (Scheduler) ReplyQueues(info reply.Object) *reply.Queue {
	if !info.Has("queues") {
		return nil
	}
	return reply.ReadQueues(info, func(q reply.Object) []reply.Object { return q.Child("queues").List("queue") })
}

// filler turns the scheduler reply into settings.
type filler struct {
	*settings.Filler
	extras cluster.Extras
	notes  []string
}

// Complete implements [scheduler.Scheduler]. If no file lists the queues, they are taken from the reply.
func (Scheduler) Complete(into *settings.Filler, saved scheduler.Snapshot) ([]string, error) {
	f := filler{Filler: into, extras: saved.Extras}
	leaves := saved.Root.Leaves()
	for _, leaf := range leaves {
		for _, partition := range leaf.Child("capacities").List("queueCapacitiesByPartition") {
			f.minimumAllocation(partition.Child("configuredMinResource"))
		}
		if preemptable(leaf, "preemptionDisabled") {
			f.Set(settings.MonitorEnable.Name(), true)
		}
		if preemptable(leaf, "intraQueuePreemptionDisabled") {
			f.Set(settings.IntraQueuePreemption.Name(), true)
		}
	}
	if saved.MaxPriority > 0 {
		f.Set(settings.MaxApplicationPriority.Name(), saved.MaxPriority)
	}
	if settings.Queues.IsSet(into.Values, root) {
		return nil, nil
	}
	// The memory-only calculator writes 1 vcore into every limit and container that it rounds.
	if slices.ContainsFunc(leaves, func(leaf *reply.Queue) bool { return leaf.Child("AMResourceLimit").Amount("vCores") > 1 }) {
		f.Set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
	}
	f.notes = []string{"The queues come from the scheduler reply. It does not show the scheduling mode, per-heartbeat limits, " +
		"locality delays, mappings or the pace of preemption; pass capacity-scheduler.xml and yarn-site.xml with --conf for those."}
	f.queue(saved.Root)
	return f.notes, nil
}

func preemptable(leaf *reply.Queue, disabled string) bool { return leaf.Text(disabled) == "false" }

func (f *filler) minimumAllocation(resources reply.Object) {
	keys := map[string]string{settings.Memory: settings.MinimumAllocationMB.Name(), settings.VCores: settings.MinimumAllocationVCores.Name()}
	for _, entry := range resources.ResourceEntries() {
		if key, ok := keys[entry.Text("name")]; ok && entry.Amount("minimumAllocation") > 0 {
			f.Set(key, entry.Text("minimumAllocation"))
		}
	}
}

func (f *filler) queue(q *reply.Queue) {
	var names []string
	for _, child := range q.Children {
		// Such a leaf is made again, from its parent's template, for its applications.
		if !child.Field("isAutoCreatedLeafQueue").Bool() {
			names = append(names, child.Name)
			f.queue(child)
		}
	}
	f.creation(q)
	f.Set(settings.Queues.Name(q.Path), strings.Join(names, ","))
	f.Set(settings.QueueOrdering.Name(q.Path), replyOrderings[strings.ToLower(q.Text("orderingPolicyInfo"))])
	f.shares(q)
	if q.Path == "root" {
		return
	}
	if q.Text("state") != "RUNNING" && q.Has("state") {
		f.Set(settings.QueueState.Name(q.Path), "STOPPED")
	}
	f.Set(settings.QueueLabels.Name(q.Path), strings.Join(q.Texts("nodeLabels"), ","))
	f.Set(settings.QueueDefaultLabel.Name(q.Path), q.Partition("defaultNodeLabelExpression"))
	if largest := q.Child("maximumAllocation").Resources(nil); largest.Memory > 0 {
		f.Set(settings.QueueMaximumAllocationMB.Name(q.Path), largest.Memory)
		f.Set(settings.QueueMaximumAllocationVCores.Name(q.Path), largest.VCores)
	}
	if settings.MonitorEnable.Get(f.Values) && q.Field("preemptionDisabled").Bool() {
		f.Set(settings.QueueDisablePreemption.Name(q.Path), true)
	}
	if settings.IntraQueuePreemption.Get(f.Values) && q.Field("intraQueuePreemptionDisabled").Bool() {
		f.Set(settings.QueueDisableIntraPreemption.Name(q.Path), true)
	}
	for _, user := range q.Child("users").List("user") {
		if user.Has("userWeight") && user.Field("userWeight").Float() != 1 {
			f.setIfKnown(settings.QueueUserWeight.Name(q.Path, user.Text("username")), user.Text("userWeight"))
		}
	}
	for _, copied := range copiedFields {
		if value := q.Text(copied.field); value != copied.key.Default(f.Values.Version()) {
			f.Set(copied.key.Name(q.Path), value)
		}
	}
}

func (f *filler) setIfKnown(key, value string) {
	if _, _, known := settings.Lookup(key); known {
		f.Set(key, value)
	}
}

// creation lets a parent create queues on demand, if it does.
func (f *filler) creation(q *reply.Queue) {
	switch {
	case q.Text("autoCreationEligibility") == "flexible":
		f.Set(settings.QueueAutoCreate.Name(q.Path), true)
	case q.Field("autoCreateChildQueueEnabled").Bool():
		f.Set(settings.QueueAutoCreateLegacy.Name(q.Path), true)
		f.mapUsers(q)
	default:
		return
	}
	for _, template := range []struct{ field, prefix string }{
		{"leafQueueTemplate", ""}, // its names have the prefix already
		{"autoQueueTemplateProperties", settings.AnyTemplate},
		{"autoQueueLeafTemplateProperties", settings.LeafTemplate},
		{"autoQueueParentTemplateProperties", settings.ParentTemplate},
	} {
		for _, property := range q.Child(template.field).List("property") {
			f.setIfKnown(settings.CapacityPrefix+q.Path+template.prefix+"."+property.Text("name"), property.Text("value"))
		}
	}
}

// mapUsers supplies the mapping that a legacy parent must have, if its leaves show that to be one for each user.
func (f *filler) mapUsers(parent *reply.Queue) {
	seen := false
	for _, leaf := range parent.Children {
		for _, user := range leaf.Child("users").List("user") {
			if seen = true; user.Text("username") != leaf.Name {
				return
			}
		}
	}
	if seen && !settings.QueueMappings.IsSet(f.Values) {
		f.Set(settings.QueueMappings.Name(), "u:%user:"+parent.Name+".%user")
		f.notes = append(f.notes, fmt.Sprintf("The leaves of %s are named after their users, so an application that names no queue is taken to go to its user's.", parent.Path))
	}
}

// copiedFields are the fields of a queue's entry that hold a setting as it is written.
var copiedFields = []struct {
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
}

// replyOrderings are the policies that differ from the default, as successive releases name them.
var replyOrderings = map[string]string{"fair": "fair", "fairorderingpolicy": "fair", "priority-utilization": "priority-utilization"}

func (f *filler) shares(q *reply.Queue) {
	partitions := q.Child("capacities").List("queueCapacitiesByPartition")
	if len(partitions) == 0 { // before 2.8
		partitions = []reply.Object{q.Object}
	}
	for _, share := range partitions {
		capacity, maximum := share.Text("capacity"), share.Text("maxCapacity")
		if least := share.Child("configuredMinResource").Resources(f.extras); least.Memory > 0 {
			capacity, maximum = f.absolute(least), f.absolute(share.Child("configuredMaxResource").Resources(f.extras))
		} else if share.Has("weight") && share.Field("weight").Float() >= 0 && q.Text("mode") == "weight" {
			capacity = share.Text("weight") + "w"
		}
		switch label := share.Partition("partitionName"); {
		case label != "":
			f.Set(settings.LabelCapacity.Name(q.Path, label), capacity)
			f.Set(settings.LabelMaximumCapacity.Name(q.Path, label), maximum)
		case q.Path != "root":
			f.Set(settings.QueueCapacity.Name(q.Path), capacity)
			f.Set(settings.QueueMaximumCapacity.Name(q.Path), maximum)
			if percent := share.Field("maxAMLimitPercentage").Float(); percent > 0 && !q.Has("configuredMaxAMResourceLimit") {
				f.Set(settings.QueueMaxAMPercent.Name(q.Path), float32(percent/100))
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
