package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// node is a node's load, as the nodes reply gives it.
type node struct {
	used       cluster.Resources
	containers int
}

// readNodes keeps the nodes that are in the scheduler, numbered by rack and then by name. Rack
// names are replaced, because they are often subnets or host names.
func (r *reading) readNodes(reply *reply) error {
	all := reply.object(reply.root).list("node")
	for _, entry := range all {
		entry.require("id", "state")
	}
	live := slices.DeleteFunc(slices.Clone(all), func(entry object) bool {
		state := entry.text("state")
		drained := entry.has("availMemoryMB") && entry.amount("usedMemoryMB") == 0 && (entry.amount("availMemoryMB") == 0 || state != "RUNNING")
		return drained || state != "RUNNING" && state != "DECOMMISSIONING"
	})
	slices.SortStableFunc(live, func(a, b object) int {
		return cmp.Or(cmp.Compare(a.text("rack"), b.text("rack")), cmp.Compare(a.text("id"), b.text("id")))
	})
	r.findExtras(live)

	racks := map[string]string{"/default-rack": "", "": ""}
	for i, entry := range live {
		entry.require("usedMemoryMB", "availMemoryMB", "usedVirtualCores", "availableVirtualCores")
		if _, repeated := r.nodeByName[entry.text("id")]; repeated {
			reply.fail(entry.self, "a node is listed twice")
		}
		if _, named := racks[entry.text("rack")]; !named {
			racks[entry.text("rack")] = fmt.Sprintf("/rack%d", len(racks)-1)
		}
		spec, used := r.nodeSize(entry)
		spec.Rack = racks[entry.text("rack")]
		if labels := entry.texts("nodeLabels"); len(labels) > 0 && !r.Fair {
			spec.Label = labels[0]
		}
		r.Nodes = append(r.Nodes, spec)
		r.loads = append(r.loads, node{used, int(entry.amount("numContainers"))})
		for _, name := range []string{"id", "nodeHostName", "nodeHTTPAddress"} {
			r.nodeByName[entry.text(name)] = cluster.NodeID(i)
		}
	}
	delete(r.nodeByName, "")
	if reply.err == nil && len(live) == 0 {
		return input.Place{File: reply.path}.Errorf("lists no running node")
	}
	if left := len(all) - len(live); left > 0 {
		r.note("%d of the snapshot's %d nodes are not running, and are left out.", left, len(all))
	}
	return reply.err
}

func (r *reading) nodeSize(entry object) (spec cluster.NodeSpec, used cluster.Resources) {
	used = entry.child("usedResource").resources(r.Extras)
	used.Memory, used.VCores = cluster.MB(entry.amount("usedMemoryMB")), entry.amount("usedVirtualCores")
	// What is available is negative on a node whose vcores are oversubscribed.
	free := entry.child("availableResource").resources(r.Extras)
	free.Memory, free.VCores = cluster.MB(entry.integer("availMemoryMB")), entry.integer("availableVirtualCores")
	spec.Size = used.Add(free)
	if entry.text("state") == "DECOMMISSIONING" {
		spec.Size = used // it keeps its containers and takes no more
	}
	if spec.Size.Memory < 0 || spec.Size.VCores < 0 {
		entry.reply.fail(entry.self, "a node's used and available resources add up to less than nothing")
	}
	return spec, used
}

// findExtras names the resources, beside memory and vcores, that some node has.
func (r *reading) findExtras(nodes []object) {
	names := map[string]bool{}
	for _, entry := range nodes {
		for _, resource := range slices.Concat(entry.child("usedResource").resourceEntries(), entry.child("availableResource").resourceEntries()) {
			if name := resource.text("name"); name != settings.Memory && name != settings.VCores && resource.amount("value") > 0 && !names[name] {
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
