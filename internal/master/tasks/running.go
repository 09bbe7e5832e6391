package tasks

import (
	"time"

	"allocbench/allocator/cluster"
)

type task struct {
	group  int32
	runFor time.Duration
}

// runningTasks knows which task each of a master's containers runs. That matters only when one is
// taken away, and a day's trace has millions that are not. So changes wait in a journal, and reach
// the map in bulk, when it is needed or the journal has grown long.
type runningTasks struct {
	count   int
	byID    map[cluster.ContainerID]task
	journal []change
}

// change starts a task in a container, or else ends it.
type change struct {
	id cluster.ContainerID
	task
}

const ended = -1 // as a change's group

func (r *runningTasks) start(id cluster.ContainerID, t task) {
	r.count++
	r.journal = append(r.journal, change{id, t})
}

func (r *runningTasks) end(id cluster.ContainerID) {
	const shortJournal = 256
	r.journal = append(r.journal, change{id, task{group: ended}})
	switch r.count--; {
	case r.count == 0:
		r.byID, r.journal = nil, r.journal[:0]
	case len(r.journal) > shortJournal+4*r.count:
		r.catchUp()
	}
}

func (r *runningTasks) find(id cluster.ContainerID) (task, bool) {
	r.catchUp()
	t, running := r.byID[id]
	return t, running
}

func (r *runningTasks) catchUp() {
	if r.byID == nil {
		r.byID = make(map[cluster.ContainerID]task, r.count)
	}
	for _, c := range r.journal {
		if c.group == ended {
			delete(r.byID, c.id)
		} else {
			r.byID[c.id] = c.task
		}
	}
	r.journal = r.journal[:0]
}
