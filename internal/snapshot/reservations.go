package snapshot

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// placeReservations chooses the reserved nodes, of which the replies give only each application's
// total. A node is reserved when it has some room, but too little for the container. The roomiest
// such nodes are taken, so that the model promises nobody room that may be kept for another.
func (r *reading) placeReservations(apps []*listed) {
	free := func(id cluster.NodeID) cluster.MB { return r.Nodes[id].Size.Memory - r.loads[id].used.Memory }
	open := map[string][]cluster.NodeID{} // by label, the roomiest first
	for id, spec := range r.Nodes {
		open[spec.Label] = append(open[spec.Label], cluster.NodeID(id))
	}
	for _, nodes := range open {
		slices.SortStableFunc(nodes, func(a, b cluster.NodeID) int { return cmp.Compare(free(b), free(a)) })
	}
	for _, app := range apps {
		ask := workloads.Ask{Size: app.Master, Label: app.Label, Count: 1}
		if len(app.Pending) > 0 {
			ask = app.Pending[0]
		}
		if app.reserved == 0 || !app.Waits() || ask.Size.Memory == 0 || ask.Strict {
			continue
		}
		nodes := open[ask.Label]
		first, _ := slices.BinarySearchFunc(nodes, ask.Size.Memory-1, func(id cluster.NodeID, most cluster.MB) int { return cmp.Compare(most, free(id)) })
		end := min(len(nodes), first+int(app.reserved/ask.Size.Memory))
		app.Reserved = slices.Sorted(slices.Values(nodes[first:end]))
		open[ask.Label] = slices.Delete(nodes, first, end)
	}
}
