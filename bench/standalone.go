package bench

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/snapshot"
)

// standalone returns the scenario's file with what its configuration files and snapshot held written
// in, so that a stored run can be repeated after they have changed. It leaves them as paths if a sweep
// changes what is read from them, or if the result would be too large to read back.
func (e *Experiment) standalone() []byte {
	s := *e.Scenario
	s.Variants = slices.Clone(s.Variants)
	readsFiles := func(c Config) bool { return len(c.Conf) > 0 || c.Snapshot != "" }
	sweepsFiles := func(a Axis) bool { return slices.Contains([]string{"conf", "snapshot", "hadoop"}, a.Key) }
	if slices.ContainsFunc(s.Sweep, sweepsFiles) {
		return e.file
	}
	s.Hadoop = e.Cells[0].Scenario.Hadoop // a snapshot may have supplied it
	if len(s.Variants) == 0 && readsFiles(s.Config) && !e.writeIn(&s.Config, "", s.Hadoop) {
		return e.file
	}
	for i := range s.Variants {
		if v := &s.Variants[i]; (readsFiles(s.Config) || readsFiles(v.Config)) && !e.writeIn(&v.Config, v.Name, s.Hadoop) {
			return e.file
		}
	}
	s.Conf, s.Snapshot = nil, ""
	file, err := s.YAML()
	if err != nil || len(file) > MaxFileSize {
		return e.file
	}
	return file
}

// writeIn puts what a variant's cells read into its configuration, if they all read the same.
func (e *Experiment) writeIn(into *Config, variant, hadoop string) bool {
	cells := slices.DeleteFunc(slices.Clone(e.Cells), func(c *Cell) bool { return c.Variant != variant })
	first := cells[0]
	if slices.ContainsFunc(cells, func(c *Cell) bool { return c.Scenario.Hadoop != hadoop || !slices.Equal(c.read, first.read) }) {
		return false
	}
	into.Conf, into.Snapshot, into.Settings = nil, "", slices.Concat(first.read, into.Settings)
	if first.Scenario.Snapshot != "" {
		into.Nodes, into.Residents = first.nodeGroups(), nil
		for _, app := range first.load {
			into.Residents = append(into.Residents, first.residentOf(app))
		}
	}
	return true
}

func (c *Cell) nodeGroups() (groups []NodeGroup) {
	for i, node := range c.Nodes {
		if i == 0 || node != c.Nodes[i-1] {
			size := c.containersOf(node.Size)
			groups = append(groups, NodeGroup{Memory: size.Memory, VCores: size.VCores, Resources: size.Resources, Rack: node.Rack, Label: node.Label})
		}
		groups[len(groups)-1].Count++
	}
	return groups
}

func (c *Cell) containersOf(size cluster.Resources) Containers {
	group := Containers{Memory: Memory(size.Memory), VCores: size.VCores, Resources: map[string]int64{}}
	for slot, name := range c.Extras {
		group.Resources[name] = size.Array()[2+slot]
	}
	return group
}

func (c *Cell) residentOf(app snapshot.App) Resident {
	r := Resident{Name: app.ID, User: app.User, Queue: app.Queue, Priority: app.Priority, Label: app.Label}
	if !app.Master.IsZero() {
		r.Master = new(c.containersOf(app.Master))
	}
	var size cluster.Resources
	for _, held := range app.Holding {
		group := r.Master
		if !held.Master {
			if held.Size != size {
				size, r.Holds = held.Size, append(r.Holds, c.containersOf(held.Size))
			}
			group = &r.Holds[len(r.Holds)-1]
		}
		group.Nodes = append(group.Nodes, slices.Repeat([]int{int(held.Node)}, held.Count)...)
	}
	for _, ask := range app.Pending {
		group := c.containersOf(ask.Size)
		group.Count, group.Priority, group.Label, group.Strict = ask.Count, ask.Priority, ask.Label, ask.Strict
		for _, node := range ask.Prefer {
			group.Nodes = append(group.Nodes, int(node))
		}
		r.Asks = append(r.Asks, group)
	}
	return r
}
