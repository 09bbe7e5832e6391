package sim

import (
	"math"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
	"allocbench/workloads"
)

// node is a simulated NodeManager. Its regular heartbeats are not in the event queue: they follow from
// its phase, and only those that might matter are delivered.
type node struct {
	outOfBand entry // the extra heartbeat when a container ends
	sim       *simulation
	id        cluster.NodeID

	lastHeartbeat time.Duration // on the heartbeatClock: the last one counted in counted; the rest fall on its phase
	counted       int64
	muted         int // outages under way
	gone          bool

	hint   cluster.MB // of its free space, from the Skipper
	filed  filing
	report NodeReport
	// launcherFree is when the node will have done the serial part of all its launches.
	launcherFree time.Duration
}

// filing is how a node stands in byPhase.
type filing struct {
	phase time.Duration
	hint  cluster.MB
}

func (s *simulation) addNode(spec cluster.NodeSpec) {
	n := &node{sim: s, id: cluster.NodeID(len(s.nodes)), filed: filing{phase: -1}}
	n.outOfBand.owner = n
	n.lastHeartbeat = s.nodeCursor().at - s.Heartbeat + time.Duration(s.phases.Int64N(int64(s.Heartbeat)))
	s.nodes = append(s.nodes, n)
	s.threads.load.nodes++
	s.totals.memory += spec.Size.Memory
	n.reindex()
	s.fail(s.rm.AddNode(s.now, n.id, spec))
}

// nodeCursor is the cursor on the heartbeatClock.
func (s *simulation) nodeCursor() moment { return s.threads.clock.at(s.cursor) }

func (n *node) silent() bool { return n.muted > 0 || n.gone }

// reindex files the node under its phase, with how much its next heartbeat matters.
func (n *node) reindex() {
	hint := max(0, n.hint)
	if n.silent() {
		hint = -1
	} else if len(n.report.Started)+len(n.report.Ended) > 0 {
		hint = allocator.AlwaysOffer
	}
	if found := &n.sim.foundHeartbeat; hint >= found.least || found.id == int64(n.id) {
		found.valid = false
	}
	interval := n.sim.Heartbeat
	if now := (filing{(n.lastHeartbeat + interval) % interval, hint}); now != n.filed {
		n.filed = now
		n.sim.byPhase.Put(order.Position{At: int64(now.phase), Node: n.id}, hint)
	}
}

// SetHint implements [Observer].
func (s *simulation) SetHint(id cluster.NodeID, hint cluster.MB) {
	if n := s.nodes[id]; n.hint != hint {
		n.hint = hint
		n.reindex()
	}
}

// heartbeats counts the node's heartbeats so far, skipped ones included.
func (n *node) heartbeats() int64 { return n.counted + n.skipped() }

// Offers implements [cluster.OfferClock].
func (s *simulation) Offers(list []*cluster.Reservation) (offers int64) {
	for _, r := range list {
		offers += s.nodes[r.Node.ID].heartbeats()
	}
	return offers
}

// NotBefore implements [cluster.OfferClock].
func (s *simulation) NotBefore(list []*cluster.Reservation, n int64) time.Duration {
	from := max(s.cursor.at, s.threads.clock.pausedUntil) // and the heartbeatClock never gains
	if rounds := (n - 1) / int64(len(list)); rounds > 0 {
		return from + time.Duration(min(rounds, int64(workloads.Never/s.Heartbeat)))*s.Heartbeat
	}
	s.dueHeartbeats = s.dueHeartbeats[:0]
	for _, r := range list {
		node := s.nodes[r.Node.ID]
		due := node.lastHeartbeat + time.Duration(node.skipped()+1)*s.Heartbeat
		s.dueHeartbeats = append(s.dueHeartbeats, due)
	}
	slices.Sort(s.dueHeartbeats)
	return from + s.dueHeartbeats[n-1] - s.nodeCursor().at
}

// skipped counts the regular heartbeats that have fallen due since the last one counted.
func (n *node) skipped() int64 {
	if n.silent() || n.sim.skipper == nil {
		return 0
	}
	return moment{n.lastHeartbeat, heartbeatStage, int64(n.id)}.occurred(n.sim.Heartbeat, n.sim.nodeCursor())
}

// countSkipped brings lastHeartbeat up to the cursor.
func (n *node) countSkipped() {
	skipped := n.skipped()
	n.counted += skipped
	n.lastHeartbeat += time.Duration(skipped) * n.sim.Heartbeat
}

// nextHeartbeat returns the first regular heartbeat after the cursor that might matter.
func (s *simulation) nextHeartbeat() moment {
	var least cluster.MB
	if s.skipper != nil {
		least = s.skipper.LeastUsefulSize()
	}
	if s.byPhase.Largest() < least {
		return never
	}
	found, cursor := &s.foundHeartbeat, s.nodeCursor()
	if !found.valid || found.least != least || !cursor.before(found.moment) {
		*found = foundHeartbeat{s.searchHeartbeats(cursor, least), least, true}
	}
	return moment{s.threads.clock.timeOf(found.at), heartbeatStage, found.id}
}

// foundHeartbeat is the result of the last search, which most steps do not outdate.
type foundHeartbeat struct {
	moment
	least cluster.MB
	valid bool
}

func (s *simulation) searchHeartbeats(cursor moment, least cluster.MB) moment {
	from := order.Position{At: int64(cursor.at % s.Heartbeat), Node: -1}
	round := cursor.at - time.Duration(from.At)
	if cursor.stage == heartbeatStage {
		from.Node = cluster.NodeID(cursor.id)
	} else if cursor.stage > heartbeatStage {
		from.Node = math.MaxInt32
	}
	for {
		position, found := s.byPhase.After(from, least)
		if !found {
			from, round = order.Position{At: -1}, round+s.Heartbeat
			continue
		}
		// A node that has just sent an extra heartbeat waits a whole interval from it.
		if at := round + time.Duration(position.At); at > cursor.at || at > s.nodes[position.Node].lastHeartbeat {
			return moment{at, heartbeatStage, int64(position.Node)}
		}
		from = position
	}
}

// sendOutOfBand sends a heartbeat as soon as everything else that is due now has happened
// (NodeStatusUpdaterImpl.sendOutofBandHeartBeat).
func (n *node) sendOutOfBand() {
	if !n.silent() {
		n.sim.events.set(&n.outOfBand, moment{n.sim.cursor.at, outOfBandStage, int64(n.id)})
	}
}

func (n *node) due() {
	if !n.silent() {
		n.countSkipped()
		n.counted++
		n.sim.threads.load.outOfBand++
		n.heartbeat()
	}
}

// sendRegular sends the heartbeat that the cursor has reached.
func (n *node) sendRegular() {
	n.counted += max(1, n.skipped())
	n.heartbeat()
}

func (n *node) heartbeat() {
	s := n.sim
	n.lastHeartbeat = s.nodeCursor().at
	report := n.report
	n.report = NodeReport{}
	stop, err := s.rm.Heartbeat(s.now, n.id, report)
	s.fail(err)
	if n.report.Started == nil && n.report.Ended == nil {
		n.report = NodeReport{report.Started[:0], report.Ended[:0]}
	}
	for _, id := range stop {
		if c := s.containers.find(id); c != nil {
			s.noteStop(c)
			c.end(stopped)
		}
	}
	n.reindex()
}

// mute stops a node's heartbeats, and unmute starts them again with one at once.
func (n *node) mute() {
	n.countSkipped()
	if !n.silent() {
		n.sim.threads.load.nodes--
	}
	n.muted++
	n.reindex()
	if s := n.sim; s.stepper != nil && !n.gone {
		s.stepper.Silence(n.id, s.cursor.at-(s.nodeCursor().at-n.lastHeartbeat))
	}
}

func (n *node) unmute() {
	n.muted--
	if !n.silent() {
		n.sim.threads.load.nodes++
		n.lastHeartbeat = n.sim.nodeCursor().at
		n.sendOutOfBand()
		n.reindex()
	}
}
