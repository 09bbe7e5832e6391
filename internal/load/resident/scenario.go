package resident

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/load"
	"allocbench/internal/scenario"
	"allocbench/internal/snapshot"
	"allocbench/workloads"
)

func read(r scenario.Resident, on *load.Cluster) (snapshot.App, error) {
	app := snapshot.App{ID: r.Name, User: r.User, Queue: r.Queue, Priority: r.Priority, Label: r.Label}
	if r.Name == "" || r.User == "" || r.Queue == "" {
		return app, r.PlaceOf().Errorf("a resident needs a name, a user and a queue")
	}
	if err := readWaiting(r, &app.Waiting, on); err != nil {
		return app, err
	}
	if r.Master != nil {
		size, nodes, err := readContainers(*r.Master, on)
		if err != nil {
			return app, err
		}
		if len(nodes) > 1 {
			return app, r.Master.PlaceOf("nodes").Errorf("a master runs on one node; list only that")
		}
		if app.Master = size; len(nodes) > 0 {
			app.Holding = append(app.Holding, workloads.Held{Node: nodes[0], Size: size, Count: 1, Master: true})
		}
	}
	for _, group := range r.Holds {
		size, nodes, err := readContainers(group, on)
		if err != nil {
			return app, err
		}
		if len(nodes) == 0 || group.Count > 0 {
			return app, group.PlaceOf("count").Errorf("running containers have no count; list a node for each of them under nodes")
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
		size, nodes, err := readContainers(group, on)
		if err != nil {
			return app, err
		}
		app.Pending = append(app.Pending, workloads.Ask{
			Priority: group.Priority, Size: size, Count: cmp.Or(group.Count, 1), Label: group.Label, Prefer: nodes, Strict: group.Strict,
		})
	}
	return app, nil
}

func readWaiting(r scenario.Resident, w *snapshot.Waiting, on *load.Cluster) error {
	w.Age, w.Activated = time.Duration(r.Age), r.Activated
	var err error
	if w.Reserved, err = on.NodeIDs(r.Reserved, r.PlaceOf("reserved")); err != nil {
		return err
	}
	if r.Reported != "" {
		reported, err := scenario.Choose("limit", r.Reported,
			string(cluster.AMLimit), string(cluster.UserAMLimit), string(cluster.AppLimit), string(cluster.UserLimit), string(cluster.QueueMax))
		if err != nil {
			return r.PlaceOf("reported").Errorf("%w", err)
		}
		w.Reported = cluster.Cause(reported)
	}
	if limits := r.AMLimits; limits != nil {
		queue, queueErr := on.Extras.Resources(cluster.MB(limits.Queue.Memory), limits.Queue.VCores, limits.Queue.Resources)
		user, userErr := on.Extras.Resources(cluster.MB(limits.User.Memory), limits.User.VCores, limits.User.Resources)
		if err := cmp.Or(queueErr, userErr); err != nil {
			return r.PlaceOf("am-limits").Errorf("%w", err)
		}
		w.AMLimits = &snapshot.AMLimits{Queue: queue, User: user, Under: limits.Under}
	}
	return nil
}

func readContainers(group scenario.Containers, on *load.Cluster) (size cluster.Resources, nodes []cluster.NodeID, err error) {
	if size, err = on.Extras.Resources(cluster.MB(group.Memory), group.VCores, group.Resources); err != nil {
		return size, nil, group.PlaceOf("resources").Errorf("%w", err)
	}
	if size.Memory == 0 {
		return size, nil, group.PlaceOf().Errorf("these containers need their memory")
	}
	nodes, err = on.NodeIDs(group.Nodes, group.PlaceOf("nodes"))
	return size, nodes, err
}

// Inline implements [load.Inliner]: a snapshot becomes nodes and residents.
func (l Load) Inline(on *load.Cluster, into *scenario.Config) {
	if !l.FromSnapshot {
		return
	}
	into.Snapshot, into.Nodes, into.Residents = "", nil, nil
	for i, node := range on.Nodes {
		if i == 0 || node != on.Nodes[i-1] {
			size := containersOf(node.Size, on.Extras)
			into.Nodes = append(into.Nodes, scenario.NodeGroup{Memory: size.Memory, VCores: size.VCores, Resources: size.Resources, Rack: node.Rack, Label: node.Label})
		}
		into.Nodes[len(into.Nodes)-1].Count++
	}
	for _, app := range l.Apps {
		into.Residents = append(into.Residents, residentOf(app, on.Extras))
	}
}

func containersOf(size cluster.Resources, extras cluster.Extras) scenario.Containers {
	group := scenario.Containers{Memory: scenario.Memory(size.Memory), VCores: size.VCores, Resources: map[string]int64{}}
	for slot, name := range extras {
		group.Resources[name] = size.Array()[2+slot]
	}
	return group
}

func residentOf(app snapshot.App, extras cluster.Extras) scenario.Resident {
	r := scenario.Resident{Name: app.ID, User: app.User, Queue: app.Queue, Priority: app.Priority, Label: app.Label}
	if r.Activated, r.Reported = app.Activated, string(app.Reported); app.Waits() {
		r.Age = scenario.Duration(app.Age)
	}
	for _, node := range app.Reserved {
		r.Reserved = append(r.Reserved, int(node))
	}
	if limits := app.AMLimits; limits != nil {
		r.AMLimits = &scenario.AMLimits{Queue: containersOf(limits.Queue, extras), User: containersOf(limits.User, extras), Under: limits.Under}
	}
	if !app.Master.IsZero() {
		r.Master = new(containersOf(app.Master, extras))
	}
	var size cluster.Resources
	for _, held := range app.Holding {
		group := r.Master
		if !held.Master {
			if held.Size != size {
				size, r.Holds = held.Size, append(r.Holds, containersOf(held.Size, extras))
			}
			group = &r.Holds[len(r.Holds)-1]
		}
		group.Nodes = append(group.Nodes, slices.Repeat([]int{int(held.Node)}, held.Count)...)
	}
	for _, ask := range app.Pending {
		group := containersOf(ask.Size, extras)
		group.Count, group.Priority, group.Label, group.Strict = ask.Count, ask.Priority, ask.Label, ask.Strict
		for _, node := range ask.Prefer {
			group.Nodes = append(group.Nodes, int(node))
		}
		r.Asks = append(r.Asks, group)
	}
	return r
}
