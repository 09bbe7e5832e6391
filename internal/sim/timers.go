package sim

import "time"

// timers holds the entries of timerStage, of which there is one for each running container. It is a
// four-way heap that never writes to an entry, which would cost a cache miss at each level: one that
// is cancelled stays until it comes to the top.
type timers struct {
	heap []timer
	made int64
}

type timer struct {
	at    time.Duration
	id    int64
	entry *entry
}

func (t *timer) before(o *timer) bool { return t.at < o.at || (t.at == o.at && t.id < o.id) }

const timerWays = 4

func (t *timers) add(e *entry) {
	fresh, hole := timer{e.at, e.id, e}, len(t.heap)
	t.heap = append(t.heap, fresh)
	for parent := (hole - 1) / timerWays; hole > 0 && fresh.before(&t.heap[parent]); parent = (hole - 1) / timerWays {
		t.heap[hole], hole = t.heap[parent], parent
	}
	t.heap[hole] = fresh
}

// first returns the earliest entry that still stands, or nil.
func (t *timers) first() *entry {
	for len(t.heap) > 0 {
		if top := &t.heap[0]; top.entry.timer == top.id {
			return top.entry
		}
		t.dropFirst()
	}
	return nil
}

func (t *timers) dropFirst() {
	end := len(t.heap) - 1
	moved, hole := t.heap[end], 0
	for child := 1; child < end; child = hole*timerWays + 1 {
		least := child
		for sibling := child + 1; sibling < min(child+timerWays, end); sibling++ {
			if t.heap[sibling].before(&t.heap[least]) {
				least = sibling
			}
		}
		if !t.heap[least].before(&moved) {
			break
		}
		t.heap[hole], hole = t.heap[least], least
	}
	t.heap[hole], t.heap[end] = moved, timer{}
	t.heap = t.heap[:end]
}
