package bench

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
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
func (c *Cell) buildEvents() error {
	nodes := len(c.Nodes)
	byTime := func(a, b Event) int { return cmp.Compare(a.At, b.At) }
	for _, e := range slices.SortedStableFunc(slices.Values(c.Scenario.Events), byTime) {
		kind, err := e.kind()
		if err != nil {
			return err
		}
		event, repeats := sim.Event{At: time.Duration(e.At), Kind: kind, App: e.App, N: max(1, e.Count), For: time.Duration(e.For)}, 1
		switch {
		case e.At == Forever:
			return e.at("at").Errorf("an event needs a time that comes")
		case e.App != "" && !slices.ContainsFunc(c.apps, func(a application) bool { return a.Name == e.App }):
			return e.at("app").Errorf("no application is named %.80q; name one under apps", e.App)
		case e.Node != nil && *e.Node >= nodes:
			return e.at("node").Errorf("there is no node %d; at that time they are numbered from 0 to %d", *e.Node, nodes-1)
		case e.Node != nil:
			event.Node = cluster.NodeID(*e.Node)
		case e.Nodes != nil:
			repeats = max(1, e.Nodes.Count)
			if nodes += repeats; nodes > MaxNodes {
				return e.at("nodes").Errorf("the cluster is past the limit of %d nodes", MaxNodes)
			}
			if event.Spec, err = c.nodeSpec(*e.Nodes); err != nil {
				return err
			}
		}
		c.events = append(c.events, slices.Repeat([]sim.Event{event}, repeats)...)
	}
	return nil
}

// kind returns what the event does, if it has the keys for that and no others.
func (e Event) kind() (sim.EventKind, error) {
	var names []string
	for _, kind := range eventKinds {
		names = append(names, kind.name)
	}
	name, err := choose("event", e.Do, names...)
	if err != nil {
		return 0, e.at("do").Errorf("%w", err)
	}
	kind := slices.Index(names, name)
	given := map[string]bool{"app": e.App != "", "count": e.Count > 0, "node": e.Node != nil, "for": e.For > 0, "nodes": e.Nodes != nil}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		switch takes := slices.Contains(eventKinds[kind].takes, key); {
		case given[key] && !takes:
			return 0, e.at(key).Errorf("%s takes no %s; remove it", name, key)
		case !given[key] && takes && key != "count":
			return 0, e.at().Errorf("%s needs the key %q; add it", name, key)
		}
	}
	return sim.EventKind(kind), nil
}
