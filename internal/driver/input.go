package driver

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
)

// InputNodes returns the nodes that hold the group's input, as far as the settings say.
func (g *Group) InputNodes() (nodes []cluster.NodeID) {
	if settings.Input.Get(g.Settings) == settings.LocalInput {
		for id := range g.Nodes {
			nodes = append(nodes, cluster.NodeID(id))
		}
	}
	return nodes
}

// UnsettledInput returns both places of the input, if nothing says where it is and that matters to a
// master that asks for this many containers together. Without hosts a node grants one on a heartbeat,
// so up to one for each node come within a heartbeat either way.
func (g *Group) UnsettledInput(together int) *scenario.Axis {
	if together <= len(g.Nodes) || len(g.Spec.Prefer) > 0 || settings.Input.IsSet(g.Settings) {
		return nil
	}
	return &scenario.Axis{Key: settings.Input.Name(), Values: settings.Input.Declaration().Choices}
}
