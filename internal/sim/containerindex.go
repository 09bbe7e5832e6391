package sim

import (
	"iter"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
)

// containerIndex finds the running containers by ID. The local scheduler's IDs end in a small index that no
// two containers have at once, and a slice by that index is several times faster than a map.
type containerIndex struct {
	slots  []*container
	others map[cluster.ContainerID]*container
	count  int
	spare  []*container
}

// blank returns a container to fill in, if possible one that has ended.
func (x *containerIndex) blank() (c *container) {
	last := len(x.spare) - 1
	if last < 0 {
		return new(container)
	}
	c, x.spare = x.spare[last], x.spare[:last]
	return c
}

func (x *containerIndex) add(c *container) {
	x.count++
	index := indexIn(c.id)
	if index < 4*x.count {
		x.slots = grow.To(x.slots, index)
	}
	if slot := x.slot(c.id); slot != nil && *slot == nil {
		*slot, c.inSlot = c, true
		return
	}
	if x.others == nil {
		x.others = map[cluster.ContainerID]*container{}
	}
	x.others[c.id] = c
}

func (x *containerIndex) slot(id cluster.ContainerID) **container {
	if index := indexIn(id); index < len(x.slots) {
		return &x.slots[index]
	}
	return nil
}

func indexIn(id cluster.ContainerID) int { return int(id % (1 << 24)) }

// find returns a container, or nil if it is not running.
func (x *containerIndex) find(id cluster.ContainerID) *container {
	if slot := x.slot(id); slot != nil && *slot != nil && (*slot).id == id {
		return *slot
	}
	return x.others[id]
}

func (x *containerIndex) remove(c *container) {
	x.count--
	if c.inSlot {
		*x.slot(c.id) = nil
	} else {
		delete(x.others, c.id)
	}
}

func (x *containerIndex) all() iter.Seq[*container] {
	return func(yield func(*container) bool) {
		for _, c := range x.slots {
			if c != nil && !yield(c) {
				return
			}
		}
		for _, c := range x.others {
			if !yield(c) {
				return
			}
		}
	}
}
