package sim

import (
	"fmt"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

func (w *world) scheduleEvents() {
	for _, event := range w.Events {
		w.later(event, event.At, w.apply)
	}
}

// later schedules part of an event. The trial is not taken to have settled before it.
func (w *world) later(event Event, at time.Duration, do func(Event)) {
	w.stalls.events++
	w.agenda.at(at, func() {
		w.stalls.events--
		w.stalls.changed(w, nil)
		do(event)
	})
}

func (w *world) apply(event Event) {
	if (event.Kind == LoseNode || event.Kind == LoseHeartbeats) && int(event.Node) >= len(w.nodes) {
		w.fail(fmt.Errorf("the event at %v names node %d, which has not joined by then", event.At, event.Node+1))
		return
	}
	switch event.Kind {
	case KillContainer:
		victims := w.containersWhere(func(c *container) bool { return c.app.Name == event.App && c != c.app.master })
		for _, c := range victims[:min(len(victims), max(1, event.N))] {
			c.end(workloads.Lost)
		}
	case KillApp:
		for _, a := range w.liveApps() {
			if a.Name == event.App {
				a.kill()
			}
		}
	case AddNode:
		w.addNode(event.Spec)
	case LoseNode:
		w.loseNode(event.Node)
	case LoseHeartbeats:
		w.nodes[event.Node].mute()
		if event.For < workloads.Never {
			w.later(event, w.cursor.at+event.For, func(event Event) { w.nodes[event.Node].unmute() })
		}
	}
}

func (w *world) loseNode(id cluster.NodeID) {
	n := w.nodes[id]
	if n.gone {
		return
	}
	n.countSkipped()
	n.gone = true
	n.place()
	for _, c := range w.containersWhere(func(c *container) bool { return c.node == n }) {
		c.forget()
	}
	w.fail(w.rm.RemoveNode(w.now, id))
}
