package snapshot

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
)

// Check refuses a load that the nodes cannot carry or that the Capacity Scheduler has no
// place for. A trial would go on without such an application, on a cluster that is emptier than it should be.
func Check(apps []App, nodes []cluster.NodeSpec, values *settings.Values, extras cluster.Extras) error {
	carried := make([]cluster.MB, len(nodes))
	for _, app := range apps {
		for _, held := range app.Holding {
			if carried[held.Node] += held.Size.Memory * cluster.MB(held.Count); carried[held.Node] > nodes[held.Node].Size.Memory {
				return input.Errorf("with the containers of %s, node %d carries more than its %d MB", app.ID, held.Node, nodes[held.Node].Size.Memory)
			}
		}
	}
	if yarnconf.IsFair(values) {
		return nil
	}
	config, err := yarnconf.Capacity(values, extras)
	if err != nil {
		return err
	}
	for _, app := range apps {
		leaf, _, refusal := config.Place(capacity.Applicant{User: app.User, Queue: app.Queue, Placed: true})
		if refusal != nil {
			return input.Errorf("%s is already in the cluster, but these settings would not admit it: %s", app.ID, refusal.Message)
		}
		largest := app.Master
		for _, ask := range app.Pending {
			largest = largest.Max(ask.Size)
		}
		if !largest.FitsIn(leaf.MaximumAllocation) {
			return input.Errorf("%s is already in the cluster and needs %s, but these settings give %s a maximum allocation of %s",
				app.ID, extras.Describe(largest), leaf.Path, extras.Describe(leaf.MaximumAllocation))
		}
	}
	return nil
}
