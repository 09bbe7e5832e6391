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
	waiting []*cluster.App // a buffer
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
	return p.WaitBeforeKill + 3*p.Interval
}

// preempt follows ProportionalCapacityPreemptionPolicy.preemptOrkillSelectedContainerAfterWait.
func (p *Policy) preempt(now time.Duration, kill func(*cluster.Container)) {
	m, config := &p.monitor, &p.config.Preemption
	if now < m.next {
		return
	}
	m.next = now + max(config.Interval, time.Millisecond)
	for _, c := range p.chooseVictims() {
		if since, marked := m.marked[c.ID()]; !marked {
			m.marked[c.ID()] = now
		} else if since+config.WaitBeforeKill <= now {
			delete(m.marked, c.ID())
			kill(c)
		}
	}
	maps.DeleteFunc(m.marked, func(_ cluster.ContainerID, since time.Duration) bool { return since+2*config.WaitBeforeKill < now })
}

func (p *Policy) chooseVictims() (victims []*cluster.Container) {
	m, config := &p.monitor, &p.config.Preemption
	m.waiting = slices.DeleteFunc(p.cluster.Apps(m.waiting[:0]), func(app *cluster.App) bool { return !app.Waiting() })
	if len(m.waiting) == 0 && !p.anyOverMaximum() && !p.cluster.NoSkipping {
		return nil
	}
	if m.view == nil {
		m.view = p.NewView(p.cluster.Watch(nil)).(*view)
	}
	m.view.refresh()
	whole := m.view.byPartition[0].whole
	allowance := whole.Total.Scale(float64(config.PerRound))
	allowed := allowance
	for _, pv := range m.view.byPartition {
		round := preempt.Round{
			Scale: whole, Partition: pv.partition, Minimum: p.config.Minimum, Allowance: allowance, Allowed: allowed,
			NaturalTermination: config.NaturalTermination, DeadZone: config.DeadZone,
			WithinThreshold: config.WithinThreshold, WithinLimit: config.WithinLimit, PriorityFirst: config.PriorityFirst,
		}
		round.Run(pv.snapshot(m.waiting))
		for _, r := range round.Dropped {
			p.cluster.Unreserve(r)
		}
		victims, allowed = append(victims, round.Chosen...), round.Allowed
	}
	return victims
}

// anyOverMaximum reports whether a queue holds more than it may, as after a loss of nodes. Hadoop
// takes that back although nobody waits for it.
func (p *Policy) anyOverMaximum() bool {
	for partition, s := range p.layout.Load().partitions {
		for _, q := range p.cluster.Queues() {
			if !s.Fits(q.Usage[partition].Used(), s.queues[q.Index].Maximum) {
				return true
			}
		}
	}
	return false
}
