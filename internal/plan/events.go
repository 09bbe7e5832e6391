package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/load"
	"allocbench/internal/load/listed"
	"allocbench/internal/scenario"
	"allocbench/internal/sim"
)

// eventKinds names the events, in the order of [sim.EventKind], each with the keys that it takes.
var eventKinds = []struct {
	name  string
	takes []string
}{
	sim.KillContainer:  {"kill-container", []string{"app", "count"}},
	sim.KillApp:        {"kill-app", []string{"app"}},
	sim.LoseNode:       {"lose-node", []string{"node"}},
	sim.AddNode:        {"add-node", []string{"nodes"}},
	sim.LoseHeartbeats: {"lose-heartbeats", []string{"node", "for"}},
}

// buildEvents puts the events in order of time, and checks each against the cluster as it is by then.
func buildEvents(d *load.Draft, apps listed.Load) error {
	nodes := len(d.Nodes)
	byTime := func(a, b scenario.Event) int { return cmp.Compare(a.At, b.At) }
	for _, e := range slices.SortedStableFunc(slices.Values(d.Scenario.Events), byTime) {
		kind, err := kindOf(e)
		if err != nil {
			return err
		}
		event, repeats := sim.Event{At: time.Duration(e.At), Kind: kind, App: e.App, N: max(1, e.Count), For: time.Duration(e.For)}, 1
		switch {
		case e.At == scenario.Forever:
			return e.PlaceOf("at").Errorf("an event needs a time that comes")
		case e.App != "" && !apps.Has(e.App):
			return e.PlaceOf("app").Errorf("no application is named %.80q; name one under apps", e.App)
		case e.Node != nil && *e.Node >= nodes:
			return e.PlaceOf("node").Errorf("there is no node %d; at that time they are numbered from 0 to %d", *e.Node, nodes-1)
		case e.Node != nil:
			event.Node = cluster.NodeID(*e.Node)
		case e.Nodes != nil:
			repeats = max(1, e.Nodes.Count)
			if nodes += repeats; nodes > load.MaxNodes {
				return e.PlaceOf("nodes").Errorf("the cluster is past the limit of %d nodes", load.MaxNodes)
			}
			if event.Spec, err = d.NodeSpec(*e.Nodes); err != nil {
				return err
			}
		}
		d.Events = append(d.Events, slices.Repeat([]sim.Event{event}, repeats)...)
	}
	return nil
}

// kindOf returns what the event does, if it has the keys for that and no others.
func kindOf(e scenario.Event) (sim.EventKind, error) {
	var names []string
	for _, kind := range eventKinds {
		names = append(names, kind.name)
	}
	name, err := scenario.Choose("event", e.Do, names...)
	if err != nil {
		return 0, e.PlaceOf("do").Errorf("%w", err)
	}
	kind := slices.Index(names, name)
	given := map[string]bool{"app": e.App != "", "count": e.Count > 0, "node": e.Node != nil, "for": e.For > 0, "nodes": e.Nodes != nil}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		switch takes := slices.Contains(eventKinds[kind].takes, key); {
		case given[key] && !takes:
			return 0, e.PlaceOf(key).Errorf("%s takes no %s; remove it", name, key)
		case !given[key] && takes && key != "count":
			return 0, e.PlaceOf().Errorf("%s needs the key %q; add it", name, key)
		}
	}
	return sim.EventKind(kind), nil
}
