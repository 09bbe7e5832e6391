package spark

import (
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// master is the application master's allocate loop. It keeps the executors held and asked for at
// the driver's target, and sees grants only when it calls.
//
// Like YARN's client, it sends its outstanding count again in the call after any change. The scheduler
// may have granted part of that count meanwhile, and then grants that part again: those containers are surplus.
type master struct {
	*config
	target   int
	nextCall time.Duration
	pause    time.Duration // after the next call, if requests are still pending then

	requests    []request // oldest first
	lastRequest int64
	pending     int  // over all requests
	changed     bool // since the last call
	held        map[cluster.ContainerID]*executor
	onNode      map[cluster.NodeID]int
	busyUntil   map[cluster.NodeID]time.Duration // when a node will have worked off these executors' shares
	release     []cluster.ContainerID
}

// request is one batch of executors asked for together. Spark keeps a single count, but batches
// let each executor's wait be timed from its own ask.
type request struct {
	id      int64
	pending int
	prefer  []cluster.NodeID
	sent    bool
}

func newMaster(c *config) *master {
	return &master{
		config: c, target: c.Initial, pause: c.firstPause,
		held: map[cluster.ContainerID]*executor{}, onNode: map[cluster.NodeID]int{}, busyUntil: map[cluster.NodeID]time.Duration{},
	}
}

// retarget wakes the loop and rewinds its back-off, if the target changes.
func (m *master) retarget(now time.Duration, target int) {
	if target != m.target {
		m.target, m.nextCall, m.pause = target, now, m.firstPause
	}
}

// dismiss gives an executor's container back at the next call.
func (m *master) dismiss(e *executor) {
	m.forget(e)
	m.release = append(m.release, e.container)
}

func (m *master) forget(e *executor) {
	delete(m.held, e.container)
	m.onNode[e.node]--
}

// steady reports whether calls that bring no news would go on unchanged, one heartbeat apart.
func (m *master) steady() bool {
	return !m.changed && len(m.release) == 0 && m.shortfall() == 0 && (m.pending == 0 || m.pause == m.heartbeat)
}

// call is one turn of the loop.
func (m *master) call(now time.Duration, session workloads.Session, tasks *scheduler) {
	m.exchange(now, session, tasks)
	if m.pending == 0 {
		m.nextCall, m.pause = now+m.heartbeat, m.firstPause
		return
	}
	m.nextCall, m.pause = now+m.pause, min(2*m.pause, m.heartbeat)
}

func (m *master) exchange(now time.Duration, session workloads.Session, tasks *scheduler) {
	m.adjust(tasks)
	reply := session.Allocate(m.asks(), m.release)
	m.release = nil
	for _, c := range reply.Granted {
		if m.pending == 0 {
			m.release = append(m.release, c.ID)
			continue
		}
		m.settle(c.RequestID)
		m.held[c.ID] = m.launch(now, c, session)
		tasks.await(m.held[c.ID])
	}
	for _, ended := range reply.Ended {
		if e, ok := m.held[ended.ID]; ok {
			m.forget(e)
			tasks.remove(e)
		}
	}
}

// launch tells the session of an executor's share of its node, and learns from the answer how long
// other applications' launches hold it up.
func (m *master) launch(now time.Duration, c workloads.Container, session workloads.Session) *executor {
	start := m.launcher.Launch(now, c.Node)
	m.onNode[c.Node]++
	m.busyUntil[c.Node] = max(m.busyUntil[c.Node], now) + m.launcher.share
	cost := workloads.LaunchCost{Serial: m.launcher.share, Delay: start.Ready - m.busyUntil[c.Node]}
	return &executor{container: c.ID, node: c.Node, start: start, heldUp: session.Launch(c, cost, workloads.Never) - start.Ready}
}

// shortfall is how many more executors to ask for or, if negative, how many requests to cancel.
func (m *master) shortfall() int { return max(m.target-len(m.held), 0) - m.pending }

// adjust brings the requests to the target.
func (m *master) adjust(tasks *scheduler) {
	if more := m.shortfall(); more > 0 {
		m.lastRequest++
		m.requests = append(m.requests, request{id: m.lastRequest, pending: more, prefer: m.hosts(tasks)})
		m.pending, m.changed = m.pending+more, true
	}
	for i := len(m.requests) - 1; m.shortfall() < 0; i-- {
		m.reduce(i, -m.shortfall())
	}
}

// hosts returns the nodes to prefer. Under dynamic allocation, once there is work, those are the
// input's nodes that have less than an even share of the executors that it needs.
func (m *master) hosts(tasks *scheduler) []cluster.NodeID {
	if m.dynamic == nil || len(m.input) == 0 || !tasks.hasWork() {
		return m.ask.Prefer
	}
	need := max(m.target, tasks.demand, (tasks.pending+tasks.running+m.Slots-1)/m.Slots)
	return slices.DeleteFunc(slices.Clone(m.input), func(node cluster.NodeID) bool { return m.onNode[node]*len(m.input) >= need })
}

func (m *master) asks() (asks []workloads.Ask) {
	if !m.changed {
		return nil
	}
	for i := range m.requests {
		r, ask := &m.requests[i], m.ask
		ask.RequestID, ask.Count, ask.Prefer, ask.Resent = r.id, r.pending, r.prefer, r.sent
		asks, r.sent = append(asks, ask), true
	}
	m.requests, m.changed = slices.DeleteFunc(m.requests, func(r request) bool { return r.pending == 0 }), false
	return asks
}

// settle counts a grant against its own request or, if that is met, the oldest that is not.
func (m *master) settle(id int64) {
	i := slices.IndexFunc(m.requests, func(r request) bool { return r.id == id && r.pending > 0 })
	if i < 0 {
		i = slices.IndexFunc(m.requests, func(r request) bool { return r.pending > 0 })
	}
	m.reduce(i, 1)
}

// reduce takes up to n off a request.
func (m *master) reduce(i, n int) {
	n = min(n, m.requests[i].pending)
	m.requests[i].pending -= n
	m.pending, m.changed = m.pending-n, true
}
