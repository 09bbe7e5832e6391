package capacity

import (
	"maps"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity/preempt"
)

// monitor runs the preemption policy on its timer. A container is marked when it is first chosen,
// and killed if it is chosen again once its warning has run out.
type monitor struct {
	next    time.Duration
	view    *view
	marked  map[cluster.ContainerID]time.Duration
	killed  []cluster.ContainerID // that may still have their room; kept only for the selector that meets them
	waiting []*cluster.App        // a buffer

	choseNothing bool // in the last round that was not skipped
}

func (m *monitor) configure(config *Preemption) {
	m.next, m.marked = allocator.Never, map[cluster.ContainerID]time.Duration{}
	if config.kills() {
		m.next = config.Interval
	}
}

func (p *Preemption) kills() bool { return p.Enabled && !p.ObserveOnly }

// settleTime is the longest from a change to the kill that answers it.
func (p *Preemption) settleTime() time.Duration {
	if !p.kills() {
		return 0
	}
	if p.Balance && p.BalanceKills() {
		return max(p.WaitBeforeKill, p.BalanceWait) + 3*p.Interval
	}
	return p.WaitBeforeKill + 3*p.Interval
}

// BalanceKills reports whether a mark lasts until BalanceWait is over. Hadoop forgets every mark in the first round
// after twice WaitBeforeKill. See ProportionalCapacityPreemptionPolicy.cleanupStaledPreemptionCandidates.
func (p *Preemption) BalanceKills() bool {
	return p.BalanceWait <= (2*p.WaitBeforeKill/p.Interval+1)*p.Interval
}

// preempt follows ProportionalCapacityPreemptionPolicy.preemptOrkillSelectedContainerAfterWait.
func (p *Policy) preempt(now time.Duration, kill func(*cluster.Container)) {
	m, config := &p.monitor, &p.config.Preemption
	if now < m.next {
		return
	}
	m.next = now + max(config.Interval, time.Millisecond)
	m.killed = slices.DeleteFunc(m.killed, func(id cluster.ContainerID) bool { return p.cluster.Container(id) == nil })
	for _, c := range p.chooseVictims() {
		wait := config.WaitBeforeKill
		if c.Balancing {
			wait = config.BalanceWait
		}
		if since, marked := m.marked[c.ID()]; !marked {
			m.marked[c.ID()] = now
		} else if since+wait <= now && c.State != cluster.Stopping {
			delete(m.marked, c.ID())
			if config.Lazy && p.cluster.Preempt != nil {
				p.cluster.MarkKillable(c.Container)
				continue
			}
			if config.ForReservations {
				m.killed = append(m.killed, c.ID())
			}
			kill(c.Container)
		}
	}
	maps.DeleteFunc(m.marked, func(_ cluster.ContainerID, since time.Duration) bool { return since+2*config.WaitBeforeKill < now })
}

func (p *Policy) chooseVictims() []preempt.Victim {
	m, config := &p.monitor, &p.config.Preemption
	m.waiting = slices.DeleteFunc(p.cluster.Apps(m.waiting[:0]), func(app *cluster.App) bool { return !app.Waiting() })
	if len(m.waiting) == 0 && !p.cluster.NoSkipping {
		if unchanged := m.choseNothing && m.view.watcher.Quiet() && m.view.layout == p.layout.Load(); unchanged || !p.anyOverGuarantee() {
			return nil
		}
	}
	if m.view == nil {
		m.view = p.NewView(p.cluster.Watch(nil)).(*view)
	}
	m.view.refresh()
	whole := m.view.byPartition[0].whole
	round := preempt.Round{
		Scale: whole, Nodes: p.cluster.Nodes(), Room: p.cluster.FreeOrKillable, Minimum: p.config.Minimum, Allowed: whole.Total.Scale(float64(config.PerRound)),
		NaturalTermination: config.NaturalTermination, DeadZone: config.DeadZone, Selectors: config.Selectors,
		WithinThreshold: config.WithinThreshold, WithinLimit: config.WithinLimit, PriorityFirst: config.PriorityFirst,
	}
	var roots []*preempt.Queue
	for _, pv := range m.view.byPartition {
		roots = append(roots, pv.snapshot(m))
	}
	round.Run(roots...)
	m.choseNothing = len(round.Chosen) == 0
	for _, r := range round.Dropped {
		p.cluster.Unreserve(r)
	}
	return round.Chosen
}

// anyOverGuarantee reports whether a leaf could owe anything. It may although nobody waits: when it is over its
// maximum after a loss of nodes, or when the dominant calculator gives it an ideal size of another shape.
func (p *Policy) anyOverGuarantee() bool {
	for partition, s := range p.layout.Load().partitions {
		for _, q := range p.cluster.Queues() {
			if queueOf(q).Leaf && s.whole.Compare(q.Usage[partition].Used(), s.queues[q.Index].Guarantee) > 0 {
				return true
			}
		}
	}
	return false
}
