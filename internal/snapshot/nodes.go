package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot/reply"
)

// node is a node's load, as the nodes reply gives it.
type node struct {
	used       cluster.Resources
	containers int
}

// readNodes keeps the nodes that are in the scheduler, numbered by rack and then by name. Rack
// names are replaced, because they are often subnets or host names.
func (r *reading) readNodes(saved reply.Object) error {
	var live, absent []reply.Object
	for _, entry := range saved.List("node") {
		entry.Require("id", "state")
		state := entry.Text("state")
		drained := entry.Has("availMemoryMB") && entry.Amount("usedMemoryMB") == 0 && (entry.Amount("availMemoryMB") == 0 || state != "RUNNING")
		if drained || state != "RUNNING" && state != "DECOMMISSIONING" {
			absent = append(absent, entry)
		} else {
			live = append(live, entry)
		}
	}
	slices.SortStableFunc(live, func(a, b reply.Object) int {
		return cmp.Or(cmp.Compare(a.Text("rack"), b.Text("rack")), cmp.Compare(a.Text("id"), b.Text("id")))
	})
	r.findExtras(live)

	racks := map[string]string{"/default-rack": "", "": ""}
	for i, entry := range live {
		entry.Require("usedMemoryMB", "availMemoryMB", "usedVirtualCores", "availableVirtualCores")
		if _, repeated := r.nodeByName[entry.Text("id")]; repeated {
			entry.Fail("a node is listed twice")
		}
		if _, named := racks[entry.Text("rack")]; !named {
			racks[entry.Text("rack")] = fmt.Sprintf("/rack%d", len(racks)-1)
		}
		spec, used := r.nodeSize(entry)
		spec.Rack = racks[entry.Text("rack")]
		if labels := entry.Texts("nodeLabels"); len(labels) > 0 && r.scheduler.Facts().Partitions {
			spec.Label = labels[0]
		}
		r.Nodes = append(r.Nodes, spec)
		r.loads = append(r.loads, node{used, int(entry.Amount("numContainers"))})
		for _, name := range []string{"id", "nodeHostName", "nodeHTTPAddress"} {
			r.nodeByName[entry.Text(name)] = cluster.NodeID(i)
		}
	}
	delete(r.nodeByName, "")
	if r.absent = describeAbsent(absent); len(absent) > 0 {
		r.note("The scheduler has only %d of the snapshot's %d nodes: %s.", len(live), len(live)+len(absent), strings.Join(r.absent, "; "))
	}
	return saved.Err()
}

func (r *reading) nodeSize(entry reply.Object) (spec cluster.NodeSpec, used cluster.Resources) {
	used = entry.Child("usedResource").Resources(r.Extras)
	used.Memory, used.VCores = cluster.MB(entry.Amount("usedMemoryMB")), entry.Amount("usedVirtualCores")
	// What is available is negative on a node whose vcores are oversubscribed.
	free := entry.Child("availableResource").Resources(r.Extras)
	free.Memory, free.VCores = cluster.MB(entry.Integer("availMemoryMB")), entry.Integer("availableVirtualCores")
	spec.Size = used.Add(free)
	if entry.Text("state") == "DECOMMISSIONING" {
		spec.Size = used // it keeps its containers and takes no more
	}
	if spec.Size.Memory < 0 || spec.Size.VCores < 0 {
		entry.Fail("a node's used and available resources add up to less than nothing")
	}
	return spec, used
}

// findExtras names the resources, beside memory and vcores, that some node has.
func (r *reading) findExtras(nodes []reply.Object) {
	names := map[string]bool{}
	for _, entry := range nodes {
		for _, resource := range slices.Concat(entry.Child("usedResource").ResourceEntries(), entry.Child("availableResource").ResourceEntries()) {
			if name := resource.Text("name"); name != settings.Memory && name != settings.VCores && resource.Amount("value") > 0 && !names[name] {
				names[name] = true
				r.Extras = append(r.Extras, name)
			}
		}
	}
	slices.Sort(r.Extras)
	if len(r.Extras) > cluster.MaxExtras {
		r.note("Only %d extra resources are modelled, so these are left out: %s.", cluster.MaxExtras, strings.Join(r.Extras[cluster.MaxExtras:], ", "))
		r.Extras = r.Extras[:cluster.MaxExtras]
	}
}
