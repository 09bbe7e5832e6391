// Package order keeps queues, applications and nodes in order as they change, so that nothing is
// sorted per attempt. Its structures belong to one goroutine each.
package order

// Key orders by each field in turn, smallest first. Tie must make the keys of one heap distinct.
type Key struct {
	First, Second, Third float64
	Tie                  int64
}

// Less reports whether k comes before o.
func (k *Key) Less(o *Key) bool {
	switch {
	case k.First != o.First:
		return k.First < o.First
	case k.Second != o.Second:
		return k.Second < o.Second
	case k.Third != o.Third:
		return k.Third < o.Third
	}
	return k.Tie < o.Tie
}

// Compare orders keys as Less does, for sorting.
func (k *Key) Compare(o *Key) int {
	switch {
	case k.Less(o):
		return -1
	case o.Less(k):
		return 1
	}
	return 0
}

// Item is a value's place in one heap. The zero Item is in none.
type Item[T any] struct {
	Value *T
	place int // 1 + its index in the heap
}

type entry[T any] struct {
	key  Key
	item *Item[T]
}

// Heap yields its values in order of key. Changing one key costs O(log n), and so does each value
// of a walk.
type Heap[T any] struct {
	entries  []entry[T]
	last     int   // the index that the walk returned last
	listed   bool  // the frontier already holds all that is left of the walk
	frontier []int // a heap of the indexes that may come next
}

// Len returns the number of values.
func (h *Heap[T]) Len() int { return len(h.entries) }

// Set adds an item or changes its key. It ends any walk.
func (h *Heap[T]) Set(item *Item[T], key Key) {
	if item.place == 0 {
		h.entries = append(h.entries, entry[T]{})
		item.place = len(h.entries)
	} else if h.entries[item.place-1].key == key {
		return
	}
	h.settle(item.place-1, entry[T]{key, item})
}

// Remove takes an item out, if it is in. It ends any walk.
func (h *Heap[T]) Remove(item *Item[T]) {
	if item.place == 0 {
		return
	}
	hole, end := item.place-1, len(h.entries)-1
	moved := h.entries[end]
	h.entries[end] = entry[T]{}
	h.entries, item.place = h.entries[:end], 0
	if hole < end {
		h.settle(hole, moved)
	}
}

// settle moves a hole up or down to where e belongs, and puts e there.
func (h *Heap[T]) settle(hole int, e entry[T]) {
	entries := h.entries
	fill := func(from int) {
		entries[hole] = entries[from]
		entries[hole].item.place = hole + 1
		hole = from
	}
	for hole > 0 && e.key.Less(&entries[(hole-1)/2].key) {
		fill((hole - 1) / 2)
	}
	for child := 2*hole + 1; child < len(entries); child = 2*hole + 1 {
		if child+1 < len(entries) && entries[child+1].key.Less(&entries[child].key) {
			child++
		}
		if !entries[child].key.Less(&e.key) {
			break
		}
		fill(child)
	}
	entries[hole] = e
	e.item.place = hole + 1
}

// FirstKey returns the smallest key. The heap must not be empty.
func (h *Heap[T]) FirstKey() *Key { return &h.entries[0].key }

// First starts a walk and returns the first value, or nil.
func (h *Heap[T]) First() *T {
	if len(h.entries) == 0 {
		return nil
	}
	h.last, h.listed, h.frontier = 0, false, h.frontier[:0]
	return h.entries[0].item.Value
}

// FirstOf starts a walk of only the values that are wanted. It looks at all, but orders only those.
func (h *Heap[T]) FirstOf(wanted func(*T) bool) *T {
	h.listed, h.frontier = true, h.frontier[:0]
	for i := range h.entries {
		if wanted(h.entries[i].item.Value) {
			h.mayComeNext(i)
		}
	}
	return h.Next()
}

func (h *Heap[T]) mayComeNext(index int) {
	h.frontier = append(h.frontier, index)
	for at := len(h.frontier) - 1; at > 0 && h.swapIfBefore(at, (at-1)/2); {
		at = (at - 1) / 2
	}
}

// Next returns the next value of the walk, or nil.
func (h *Heap[T]) Next() *T {
	for child := 2*h.last + 1; !h.listed && child <= 2*h.last+2 && child < len(h.entries); child++ {
		h.mayComeNext(child)
	}
	end := len(h.frontier) - 1
	if end < 0 {
		return nil
	}
	h.last, h.frontier[0] = h.frontier[0], h.frontier[end]
	h.frontier = h.frontier[:end]
	for child := 1; child < end; child = 2*child + 1 {
		parent := (child - 1) / 2
		if child+1 < end && h.before(child+1, child) {
			child++
		}
		if !h.swapIfBefore(child, parent) {
			break
		}
	}
	return h.entries[h.last].item.Value
}

func (h *Heap[T]) before(i, j int) bool {
	return h.entries[h.frontier[i]].key.Less(&h.entries[h.frontier[j]].key)
}

func (h *Heap[T]) swapIfBefore(i, j int) bool {
	if !h.before(i, j) {
		return false
	}
	h.frontier[i], h.frontier[j] = h.frontier[j], h.frontier[i]
	return true
}
