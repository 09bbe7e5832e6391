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

// node is a simulated NodeManager. Its regular heartbeats are not on the agenda: they follow from
// its phase, and only those that might matter are delivered.
type node struct {
	prompt entry // the extra heartbeat when a container ends
	world  *world
	id     cluster.NodeID

	lastBeat time.Duration // the last one counted in beats; the rest fall on its phase
	beats    int64
	muted    int // outages under way
	gone     bool

	room   cluster.MB // as the scheduler sees it
	report NodeReport
	// launcherFree is when the node will have done the serial part of all its launches.
	launcherFree time.Duration
}

func (w *world) addNode(spec cluster.NodeSpec) {
	n := &node{world: w, id: cluster.NodeID(len(w.nodes))}
	n.prompt.owner = n
	n.lastBeat = w.cursor.at - w.Heartbeat + time.Duration(w.phases.Int64N(int64(w.Heartbeat)))
	w.nodes = append(w.nodes, n)
	w.tally.memory += spec.Size.Memory
	n.place()
	w.fail(w.rm.AddNode(w.now, n.id, spec))
}

func (n *node) silent() bool { return n.muted > 0 || n.gone }

// place files the node under its phase, with how much its next heartbeat matters.
func (n *node) place() {
	room := max(0, n.room)
	if n.silent() {
		room = -1
	} else if len(n.report.Started)+len(n.report.Ended) > 0 {
		room = allocator.AlwaysOffer
	}
	if found := &n.world.foundBeat; room >= found.need || found.id == int64(n.id) {
		found.valid = false
	}
	interval := n.world.Heartbeat
	n.world.beats.Put(order.Position{At: int64((n.lastBeat + interval) % interval), Node: n.id}, room)
}

// SetRoom implements [Pacer].
func (w *world) SetRoom(id cluster.NodeID, room cluster.MB) {
	if n := w.nodes[id]; n.room != room {
		n.room = room
		n.place()
	}
}

// heartbeats counts the node's heartbeats so far, skipped ones included.
func (n *node) heartbeats() int64 { return n.beats + n.skipped() }

// Offers implements [cluster.OfferClock].
func (w *world) Offers(list []*cluster.Reservation) (offers int64) {
	for _, r := range list {
		offers += w.nodes[r.Node.ID].heartbeats()
	}
	return offers
}

// NotBefore implements [cluster.OfferClock].
func (w *world) NotBefore(list []*cluster.Reservation, n int64) time.Duration {
	if !w.skipping {
		return 0
	}
	if rounds := (n - 1) / int64(len(list)); rounds > 0 {
		return w.cursor.at + time.Duration(min(rounds, int64(workloads.Never/w.Heartbeat)))*w.Heartbeat
	}
	w.dueBeats = w.dueBeats[:0]
	for _, r := range list {
		node := w.nodes[r.Node.ID]
		due := node.lastBeat + time.Duration(node.skipped()+1)*w.Heartbeat
		w.dueBeats = append(w.dueBeats, due)
	}
	slices.Sort(w.dueBeats)
	return w.dueBeats[n-1]
}

// skipped counts the regular heartbeats that have fallen due since the last one counted.
func (n *node) skipped() int64 {
	if n.silent() || !n.world.skipping {
		return 0
	}
	return moment{n.lastBeat, heartbeatStage, int64(n.id)}.occurred(n.world.Heartbeat, n.world.cursor)
}

// countSkipped brings lastBeat up to the cursor.
func (n *node) countSkipped() {
	skipped := n.skipped()
	n.beats += skipped
	n.lastBeat += time.Duration(skipped) * n.world.Heartbeat
}

// nextHeartbeat returns the first regular heartbeat after the cursor that might matter.
func (w *world) nextHeartbeat() moment {
	var need cluster.MB
	if w.skipping {
		need = w.scheduler.LeastUsefulSize()
	}
	if w.beats.Largest() < need {
		return never
	}
	if found := &w.foundBeat; !found.valid || found.need != need || !w.cursor.before(found.moment) {
		*found = foundBeat{w.searchHeartbeats(need), need, true}
	}
	return w.foundBeat.moment
}

// foundBeat is the result of the last search, which most steps leave standing.
type foundBeat struct {
	moment
	need  cluster.MB
	valid bool
}

func (w *world) searchHeartbeats(need cluster.MB) moment {
	from := order.Position{At: int64(w.cursor.at % w.Heartbeat), Node: -1}
	round := w.cursor.at - time.Duration(from.At)
	if w.cursor.stage == heartbeatStage {
		from.Node = cluster.NodeID(w.cursor.id)
	} else if w.cursor.stage > heartbeatStage {
		from.Node = math.MaxInt32
	}
	for {
		place, found := w.beats.After(from, need)
		if !found {
			from, round = order.Position{At: -1}, round+w.Heartbeat
			continue
		}
		// A node that has just sent an extra heartbeat waits a whole interval from it.
		if at := round + time.Duration(place.At); at > w.nodes[place.Node].lastBeat {
			return moment{at, heartbeatStage, int64(place.Node)}
		}
		from = place
	}
}

// hurry sends a heartbeat as soon as everything else that is due now has happened.
func (n *node) hurry() {
	if !n.silent() {
		n.world.agenda.set(&n.prompt, moment{n.world.cursor.at, promptStage, int64(n.id)})
	}
}

func (n *node) due() {
	if !n.silent() {
		n.countSkipped()
		n.beats++
		n.heartbeat()
	}
}

// regular sends the heartbeat that the cursor has reached.
func (n *node) regular() {
	n.beats += max(1, n.skipped())
	n.heartbeat()
}

func (n *node) heartbeat() {
	w := n.world
	n.lastBeat = w.cursor.at
	report := n.report
	n.report = NodeReport{}
	stop, err := w.rm.Heartbeat(w.now, n.id, report)
	w.fail(err)
	if n.report.Started == nil && n.report.Ended == nil {
		n.report = NodeReport{report.Started[:0], report.Ended[:0]}
	}
	for _, id := range stop {
		if c := w.containers.find(id); c != nil {
			w.noteStop(c)
			c.end(stopped)
		}
	}
	n.place()
}

// mute stops a node's heartbeats, and unmute starts them again with one at once.
func (n *node) mute() {
	n.countSkipped()
	n.muted++
	n.place()
	if w := n.world; w.scheduler != nil && !n.gone {
		w.scheduler.Silence(n.id, n.lastBeat)
	}
}

func (n *node) unmute() {
	n.muted--
	if !n.silent() {
		n.lastBeat = n.world.cursor.at
		n.hurry()
		n.place()
	}
}
