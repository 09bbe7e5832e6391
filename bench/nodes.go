package bench

import (
	"cmp"
	"maps"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
)

// MaxNodes is the most nodes in a cluster, those that events add included.
const MaxNodes = 100_000

// The cluster of a scenario that describes none.
const (
	defaultNodes      = 3
	defaultNodeMemory = 128 << 10
	defaultNodeVCores = 48
)

// buildNodes expands the scenario's node groups, unless a snapshot or a trace has supplied the nodes.
func (c *Cell) buildNodes() error {
	c.listExtras()
	if len(c.Nodes) > 0 {
		return nil
	}
	groups := c.Scenario.Nodes
	if len(groups) == 0 {
		groups = []NodeGroup{{}}
	}
	for _, group := range groups {
		spec, err := c.nodeSpec(group)
		if err != nil {
			return err
		}
		count := cmp.Or(group.Count, defaultNodes)
		if group.Count == 0 && len(groups) > 1 {
			return group.at().Errorf("this group of nodes needs a count")
		}
		if len(c.Nodes)+count > MaxNodes {
			return group.at("count").Errorf("the cluster is past the limit of %d nodes", MaxNodes)
		}
		c.Nodes = append(c.Nodes, slices.Repeat([]cluster.NodeSpec{spec}, count)...)
	}
	return nil
}

// listExtras adds the resource types that the settings declare.
func (c *Cell) listExtras() {
	for _, name := range settings.ResourceNames.Get(c.Settings) {
		if name != settings.Memory && name != settings.VCores && !slices.Contains(c.Extras, name) && len(c.Extras) < cluster.MaxExtras {
			c.Extras = append(c.Extras, name)
		}
	}
}

// nodeSpec describes one node of a group. What the group leaves out comes from the NodeManager's settings.
func (c *Cell) nodeSpec(group NodeGroup) (cluster.NodeSpec, error) {
	named := map[string]int64{}
	for _, name := range c.Extras {
		named[name] = settings.NodeResource.Get(c.Settings, name).Amount
	}
	for _, name := range slices.Sorted(maps.Keys(group.Resources)) {
		if name == settings.Memory || name == settings.VCores || name == "memory" {
			return cluster.NodeSpec{}, group.at("resources").Errorf("%s does not belong under resources; use the keys memory and vcores", name)
		}
		if !slices.Contains(c.Extras, name) {
			c.Extras = append(c.Extras, name)
		}
		named[name] = group.Resources[name]
	}
	if len(c.Extras) > cluster.MaxExtras {
		return cluster.NodeSpec{}, group.at("resources").Errorf("a cluster can have %d resources beside memory and vcores; drop one", cluster.MaxExtras)
	}
	size, err := c.Extras.Resources(
		cmp.Or(cluster.MB(group.Memory), max(0, settings.NodeMemoryMB.Get(c.Settings)), defaultNodeMemory),
		cmp.Or(group.VCores, int64(max(0, settings.NodeVCores.Get(c.Settings))), defaultNodeVCores), named)
	return cluster.NodeSpec{Size: size, Rack: group.Rack, Label: group.Label}, err
}

// sizesNodes reports whether buildNodes reads a setting.
func sizesNodes(s Setting) bool {
	declared, _, _ := settings.Lookup(s.Key)
	return slices.Contains([]string{
		settings.NodeMemoryMB.Name(), settings.NodeVCores.Name(), settings.ResourceNames.Name(), settings.NodeResource.Declaration().Pattern,
	}, declared.Pattern)
}

// allNodes returns the nodes that the cluster starts with, and then those that events add.
func (c *Cell) allNodes() []cluster.NodeSpec {
	nodes := slices.Clip(c.Nodes)
	for _, event := range c.events {
		if event.Kind == sim.AddNode {
			nodes = append(nodes, event.Spec)
		}
	}
	return nodes
}
