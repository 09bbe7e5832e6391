package snapshot

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/fairconf"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/policy/fair"
	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
)

// Limits is what a made-up load has to respect under a scheduler's configuration.
type Limits struct {
	step    cluster.Resources // container sizes are multiples of it
	largest cluster.MB        // the largest container that every queue admits
	labels  bool              // node labels make partitions
	rooms   func(label string, total cluster.Resources) *room
}

func (l Limits) partitionOf(node cluster.NodeSpec) string {
	if l.labels {
		return node.Label
	}
	return ""
}

// LimitsOf reads the limits of whichever scheduler values names.
func LimitsOf(values *settings.Values, extras cluster.Extras) (Limits, error) {
	if yarnconf.IsFair(values) {
		config, err := fairconf.Config(values, extras)
		if err != nil {
			return Limits{}, err
		}
		return fairLimits(config), nil
	}
	config, err := yarnconf.Capacity(values, extras)
	if err != nil {
		return Limits{}, err
	}
	return capacityLimits(config), nil
}

func capacityLimits(config *capacity.Config) Limits {
	limits := Limits{step: config.Minimum, largest: config.Maximum.Memory, labels: true}
	for q := range config.Queues() {
		limits.largest = min(limits.largest, q.MaximumAllocation.Memory)
	}
	limits.rooms = func(label string, total cluster.Resources) *room {
		return capacityRoom(config, config.Root, nil, label, config.Allot(label, total))
	}
	return limits
}

func capacityRoom(config *capacity.Config, q *capacity.QueueConfig, parent *room, label string, parts map[string]capacity.Allotment) *room {
	part := parts[q.Path]
	r := &room{path: q.Path, parent: parent, share: float64(part.Guarantee.Memory), maximum: part.Maximum, perUser: cluster.Boundless}
	if config.Calculator == cluster.MemoryOnly {
		r.maximum.VCores = cluster.Boundless
	}
	if q.Stopped || !q.CanUse(label) || !q.Leaf && len(q.Children) == 0 {
		r.maximum = cluster.Resources{}
	}
	if q.UserLimitFactor > 0 && part.Guarantee.Memory > 0 {
		r.perUser = cluster.MB(min(float64(part.Guarantee.Memory)*float64(q.UserLimitFactor), cluster.Boundless))
	}
	for _, child := range q.Children {
		r.children = append(r.children, capacityRoom(config, child, r, label, parts))
	}
	return r
}

func fairLimits(config *fair.Config) Limits {
	step := config.Increment
	step.Memory *= max(1, (config.Minimum.Memory+step.Memory-1)/step.Memory)
	step.VCores *= max(1, (config.Minimum.VCores+step.VCores-1)/step.VCores)
	return Limits{step: step, largest: config.Maximum.Memory, rooms: func(_ string, total cluster.Resources) *room {
		return fairRoom(config.Root, nil, total)
	}}
}

func fairRoom(q *fair.Queue, parent *room, total cluster.Resources) *room {
	r := &room{path: q.Path, parent: parent, share: float64(q.Weight), maximum: q.MaxIn(total).Min(total), perUser: cluster.Boundless}
	if q.IsParent && len(q.Children) == 0 || q.MaxRunningApps == 0 {
		r.maximum = cluster.Resources{}
	}
	for _, child := range q.Children {
		r.children = append(r.children, fairRoom(child, r, total))
	}
	return r
}
