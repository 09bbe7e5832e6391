package sim

import (
	"iter"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
)

// roster finds the running containers by ID. The local scheduler's IDs end in a small index that no
// two containers have at once, and a slice by that index is several times faster than a map.
type roster struct {
	slots  []*container
	others map[cluster.ContainerID]*container
	count  int
}

func (r *roster) add(c *container) {
	r.count++
	index := indexIn(c.id)
	if index < 4*r.count {
		r.slots = grow.To(r.slots, index)
	}
	if slot := r.slot(c.id); slot != nil && *slot == nil {
		*slot, c.inSlot = c, true
		return
	}
	if r.others == nil {
		r.others = map[cluster.ContainerID]*container{}
	}
	r.others[c.id] = c
}

func (r *roster) slot(id cluster.ContainerID) **container {
	if index := indexIn(id); index < len(r.slots) {
		return &r.slots[index]
	}
	return nil
}

func indexIn(id cluster.ContainerID) int { return int(id % (1 << 24)) }

// find returns a container, or nil if it is not running.
func (r *roster) find(id cluster.ContainerID) *container {
	if slot := r.slot(id); slot != nil && *slot != nil && (*slot).id == id {
		return *slot
	}
	return r.others[id]
}

func (r *roster) remove(c *container) {
	r.count--
	if c.inSlot {
		*r.slot(c.id) = nil
	} else {
		delete(r.others, c.id)
	}
}

func (r *roster) all() iter.Seq[*container] {
	return func(yield func(*container) bool) {
		for _, c := range r.slots {
			if c != nil && !yield(c) {
				return
			}
		}
		for _, c := range r.others {
			if !yield(c) {
				return
			}
		}
	}
}
