package bench

import (
	"cmp"
	"fmt"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot"
	"allocbench/workloads"
	"allocbench/workloads/resident"
)

// Resident is an application that is already in the cluster when a trial starts. A stored scenario
// lists a snapshot's applications in this form.
type Resident struct {
	origin   `yaml:"-"`
	Name     string `yaml:"name"`
	User     string `yaml:"user"`
	Queue    string `yaml:"queue"`
	Priority int32  `yaml:"priority,omitempty" range:"-2147483648,2147483647"`
	Label    string `yaml:"label,omitempty"`
	// Master runs if it has a node, and otherwise waits for one. Without it the master is unmanaged.
	Master *Containers  `yaml:"master,omitempty,flow"`
	Holds  []Containers `yaml:"holds,omitempty,flow"`
	Asks   []Containers `yaml:"asks,omitempty,flow"`
}

// Containers is a number of equal containers. Running ones list a node for each. Ones that are asked
// for have a count, and their nodes are those that they prefer.
type Containers struct {
	origin    `yaml:"-"`
	Memory    Memory           `yaml:"memory,omitempty"`
	VCores    int64            `yaml:"vcores" range:"0,100000"`
	Resources map[string]int64 `yaml:"resources,omitempty"`
	Nodes     []int            `yaml:"nodes,omitempty"`

	Count    int    `yaml:"count,omitempty" range:"1,10000000"`
	Priority int32  `yaml:"priority,omitempty" range:"-2147483648,2147483647"`
	Label    string `yaml:"label,omitempty"`
	Strict   bool   `yaml:"strict,omitempty"`
}

// addResidents puts the applications of the snapshot, and those that the scenario lists, in the cluster.
func (c *Cell) addResidents() error {
	for _, r := range c.Scenario.Residents {
		app, err := c.readResident(r)
		if err != nil {
			return err
		}
		c.load = append(c.load, app)
	}
	if len(c.load) == 0 {
		return nil
	}
	if c.Scenario.Busy > 0 {
		return c.Scenario.at("busy").Errorf("the scenario already has the cluster's load; leave out --busy")
	}
	if err := snapshot.Check(c.load, c.Nodes, c.Settings, c.Extras); err != nil {
		return err
	}
	var size, held cluster.MB
	for _, node := range c.Nodes {
		size += node.Size.Memory
	}
	for _, app := range c.load {
		held += app.Memory()
	}
	c.assume(fmt.Sprintf("The cluster starts with %s holding %s of its memory",
		doc.Plural(len(c.load), "other application"), doc.Percent(float64(held)/float64(max(1, size)))))
	return nil
}

// assume completes the sentence that opens the output with when the load's containers end.
func (c *Cell) assume(load string) {
	c.Assumption = load + "; those containers are assumed never to end (--turnover 5m lets them)."
	if mean := settings.LoadTurnover.Get(c.Settings); mean > 0 {
		c.Assumption = fmt.Sprintf("%s; each of those containers is assumed to end after %s on average, and to be asked for again.", load, Duration(mean))
	}
}

// startResidents returns the applications that are already in the cluster, new for one trial.
func (c *Cell) startResidents(seed uint64) (apps []workloads.Application) {
	load, turnover := c.load, settings.LoadTurnover.Get(c.Settings)
	if c.busy != nil {
		load, _ = c.busy.Apps(seed)
	}
	for i, app := range load {
		spec := resident.Spec{Submission: app.Submission(), Pending: app.Pending, Turnover: turnover}
		if app.ID == c.followed {
			spec.Background, spec.Requested, spec.Turnover = false, spec.Wanted(), 0
		}
		apps = append(apps, resident.New(spec, seed+uint64(i)))
	}
	return apps
}

// Following returns a copy of the cell that measures one application of its snapshot, in place of the
// scenario's own. That application's full allocation is what it holds and what it has asked for.
func (c *Cell) Following(id string) (*Cell, error) {
	if !slices.ContainsFunc(c.load, func(app snapshot.App) bool { return app.ID == id }) {
		return nil, input.Errorf("the snapshot has no accepted or running application with the id %.80q", id)
	}
	following := *c
	following.Containers, following.followed = 0, id
	following.apps = slices.DeleteFunc(slices.Clone(c.apps), func(app application) bool { return !app.Background })
	return &following, nil
}

func (c *Cell) readResident(r Resident) (snapshot.App, error) {
	app := snapshot.App{ID: r.Name, User: r.User, Queue: r.Queue, Priority: r.Priority, Label: r.Label}
	if r.Name == "" || r.User == "" || r.Queue == "" {
		return app, r.at().Errorf("a resident needs a name, a user and a queue")
	}
	if r.Master != nil {
		size, nodes, err := c.readContainers(*r.Master)
		if err != nil {
			return app, err
		}
		if len(nodes) > 1 {
			return app, r.Master.at("nodes").Errorf("a master runs on one node; list only that")
		}
		if app.Master = size; len(nodes) > 0 {
			app.Holding = append(app.Holding, workloads.Held{Node: nodes[0], Size: size, Count: 1, Master: true})
		}
	}
	for _, group := range r.Holds {
		size, nodes, err := c.readContainers(group)
		if err != nil {
			return app, err
		}
		if len(nodes) == 0 || group.Count > 0 {
			return app, group.at("count").Errorf("running containers have no count; list a node for each of them under nodes")
		}
		for i, node := range nodes {
			if i > 0 && node == nodes[i-1] {
				app.Holding[len(app.Holding)-1].Count++
			} else {
				app.Holding = append(app.Holding, workloads.Held{Node: node, Size: size, Count: 1})
			}
		}
	}
	for _, group := range r.Asks {
		size, nodes, err := c.readContainers(group)
		if err != nil {
			return app, err
		}
		app.Pending = append(app.Pending, workloads.Ask{
			Priority: group.Priority, Size: size, Count: cmp.Or(group.Count, 1), Label: group.Label, Prefer: nodes, Strict: group.Strict,
		})
	}
	return app, nil
}

func (c *Cell) readContainers(group Containers) (size cluster.Resources, nodes []cluster.NodeID, err error) {
	if size, err = c.Extras.Resources(cluster.MB(group.Memory), group.VCores, group.Resources); err != nil {
		return size, nil, group.at("resources").Errorf("%w", err)
	}
	if size.Memory == 0 {
		return size, nil, group.at().Errorf("these containers need their memory")
	}
	for _, node := range group.Nodes {
		if node >= len(c.Nodes) {
			return size, nil, group.at("nodes").Errorf("there is no node %d; they are numbered from 0 to %d", node, len(c.Nodes)-1)
		}
		nodes = append(nodes, cluster.NodeID(node))
	}
	return size, nodes, nil
}
