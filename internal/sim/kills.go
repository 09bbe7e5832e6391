package sim

import (
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Witness hears from a [Scheduler] of each container that it is about to preempt. It returns false
// if the trial ends instead.
type Witness interface {
	Preempting(app cluster.AppID, id cluster.ContainerID) bool
}

// Preempting implements [Witness].
func (w *world) Preempting(id cluster.AppID, victim cluster.ContainerID) bool {
	a := w.apps[id]
	if a == nil { // it has finished, and its master is on the way out
		return true
	}
	if w.watchForLivelock(a); w.outcome != "" {
		return false
	}
	var lost time.Duration
	if a.master != nil && a.master.id == victim { // the rest end with it
		for _, c := range w.containersWhere(func(c *container) bool { return c.app == a }) {
			lost += c.ranFor()
		}
	} else if c := w.containers.find(victim); c != nil {
		lost = c.ranFor()
	}
	w.countKill(a, lost)
	return true
}

func (c *container) ranFor() time.Duration { return max(0, c.node.world.now-c.readyAt) }

func (w *world) countKill(a *app, lost time.Duration) {
	c := &w.contention
	c.Killed++
	c.WorkLost += seconds(lost)
	if q := c.queue(a.queue); w.Series && len(q.kills) < maxPoints && !slices.Contains(q.kills[max(0, len(q.kills)-1):], seconds(w.now)) {
		q.kills = append(q.kills, seconds(w.now))
	}
}

// noteStop and noteEndings count the kills of a ResourceManager that cannot be looked into.
func (w *world) noteStop(c *container) {
	if w.scheduler == nil && c.app.phase == running {
		if w.contention.stoppedAfter == nil {
			w.contention.stoppedAfter = map[cluster.ContainerID]time.Duration{}
		}
		w.contention.stoppedAfter[c.id] = c.ranFor()
	}
}

func (w *world) noteEndings(a *app, endings []workloads.Ending) {
	if w.scheduler != nil {
		return
	}
	for _, ending := range endings {
		if lost := w.contention.stoppedAfter[ending.ID]; ending.Cause == workloads.Preempted {
			if c := w.containers.find(ending.ID); c != nil {
				lost = c.ranFor()
			}
			w.countKill(a, lost)
		}
		delete(w.contention.stoppedAfter, ending.ID)
	}
}
