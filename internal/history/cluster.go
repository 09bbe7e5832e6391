package history

import (
	"bytes"
	"regexp"
	"slices"
)

// clusterTracker follows the ResourceManager's starts and the nodes.
type clusterTracker struct {
	history *History
	nodes   map[string]*node // by host and port, which go no further

	starting          Setup // as logged since a start, for when it becomes active
	isResourceManager bool  // the daemon whose banner is being read
	firstLoad         bool  // the next reading of the allocation file is part of a start
	loadedAt          Time
}

type node struct {
	number int
	size   Size
	span   int // 1 more than its place in History.Nodes; 0 if it is away
	known  bool
}

var releaseNumber = regexp.MustCompile(`^[0-9][\w.-]{0,40}`)

func (t *clusterTracker) current() Setup {
	if setups := t.history.Setups; len(setups) > 0 {
		return setups[len(setups)-1]
	}
	return Setup{}
}

func (t *clusterTracker) apply(e *event) {
	h := t.history
	switch e.kind {
	case daemonNamed:
		t.isResourceManager = e.flag
	case releaseNamed:
		if t.isResourceManager {
			t.starting.Release = string(releaseNumber.Find(e.name))
		}
	case schedulerChosen:
		t.starting, t.firstLoad = Setup{Release: t.starting.Release, Scheduler: e.scheduler}, true
	case capacityInitialized:
		t.starting.Scheduler, t.starting.Allocator = CapacityScheduler, "sync"
		if e.flag {
			t.starting.Allocator = "async"
		}
		t.starting.DominantResources = bytes.HasSuffix(e.name, []byte("DominantResourceCalculator"))
		t.starting.MinimumAllocation, t.starting.MaximumAllocation = e.size, e.total
	case becameActive:
		if t.current().Active != e.at {
			t.starting.Active = e.at
			h.Setups = append(h.Setups, t.starting)
			// A standby refreshes everything as it takes over.
			h.Refreshes = slices.DeleteFunc(h.Refreshes, func(at Time) bool { return at > e.at-5*second })
		}
	case allocationsLoaded, queuesReinitialized:
		if partOfStart := e.kind == allocationsLoaded && t.firstLoad; !partOfStart && e.at != t.loadedAt {
			h.Refreshes = append(h.Refreshes, e.at)
		}
		t.firstLoad, t.loadedAt = false, e.at
	default:
		t.applyToNode(t.node(e.name), e)
	}
}

func (t *clusterTracker) applyToNode(n *node, e *event) {
	switch e.kind {
	case nodeRegistered: // which can be logged just before or just after the scheduler adds it
		if n.span > 0 && t.history.Nodes[n.span-1].From > e.at-second {
			t.history.Nodes[n.span-1].Size = e.size
		} else if n.span > 0 {
			t.resize(n, e)
		}
		n.size = e.size
	case nodeResized:
		t.presume(n)
		t.resize(n, e)
	case nodeAdded:
		t.join(n, e.at)
	case nodeRemoved:
		t.presume(n)
		t.leave(n, e.at)
	}
	if e.kind == nodeAdded || e.kind == nodeRemoved {
		t.sawScheduler(e.scheduler)
		t.sawCapacity(e.at, e.total)
	}
}

func (t *clusterTracker) node(id []byte) *node {
	n := t.nodes[string(id)]
	if n == nil {
		n = &node{number: len(t.nodes) + 1}
		t.nodes[string(id)] = n
	}
	return n
}

// presume has a node that was never seen to join be there from before the period.
func (t *clusterTracker) presume(n *node) {
	if !n.known {
		t.join(n, 0)
	}
}

func (t *clusterTracker) join(n *node, at Time) {
	if n.span == 0 {
		t.history.Nodes = append(t.history.Nodes, NodeSpan{Node: n.number, Period: Period{From: at}, Size: n.size})
		n.span, n.known = len(t.history.Nodes), true
	}
}

func (t *clusterTracker) leave(n *node, at Time) {
	if n.span > 0 {
		t.history.Nodes[n.span-1].To, n.span = at, 0
	}
}

func (t *clusterTracker) resize(n *node, e *event) {
	if n.span > 0 && n.size != e.size {
		t.leave(n, e.at)
		n.size = e.size
		t.join(n, e.at)
	}
}

// removeAll is for a restart, after which every node registers again.
func (t *clusterTracker) removeAll(at Time) {
	for _, n := range t.nodes {
		t.leave(n, at)
	}
}

// sawNode returns the number of a node that was given a container. Its size may be unknown.
func (t *clusterTracker) sawNode(id []byte, size Size) int32 {
	n := t.node(id)
	if t.presume(n); n.span > 0 && !n.size.Known() {
		n.size, t.history.Nodes[n.span-1].Size = size, size
	}
	return int32(n.number)
}

func (t *clusterTracker) sawCapacity(at Time, size Size) {
	if all := t.history.Capacity; len(all) == 0 || all[len(all)-1].Size != size && all[len(all)-1].At <= at {
		t.history.Capacity = append(all, Capacity{at, size})
	}
}

// sawScheduler names the scheduler of a log that does not hold the start.
func (t *clusterTracker) sawScheduler(name string) {
	h := t.history
	if len(h.Setups) == 0 {
		h.Setups = []Setup{{}}
	}
	if last := &h.Setups[len(h.Setups)-1]; last.Scheduler == "" {
		last.Scheduler = name
	}
}
