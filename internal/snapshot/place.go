package snapshot

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// The replies say how much each application holds and how much each node carries, but not whose
// containers are where. place finds an arrangement that agrees with both: it matches containers to
// nodes by size, and cuts up those that do not come out even.

// batch is one application's task containers in one partition, taken to be of equal size.
type batch struct {
	app   *listed
	size  cluster.Resources
	count int
	total cluster.Resources // not yet placed
}

type placer struct {
	nodes []cluster.NodeSpec
	left  []node              // what each node carries that no container explains yet
	taken []cluster.Resources // what has been put on each node
	index map[holdingKey]int  // into the application's Holding
}

type holdingKey struct {
	app  *listed
	node cluster.NodeID
	size cluster.Resources
}

// place fills in each application's Holding.
func (r *reading) place(apps []*listed) {
	p := placer{r.Nodes, slices.Clone(r.loads), make([]cluster.Resources, len(r.Nodes)), map[holdingKey]int{}}
	byLabel := map[string][]cluster.NodeID{}
	for id, spec := range r.Nodes {
		byLabel[spec.Label] = append(byLabel[spec.Label], cluster.NodeID(id))
	}
	batches := map[string][]*batch{}
	for _, app := range apps {
		if app.masterRuns() {
			id, known := r.nodeByName[app.masterNode]
			p.placeMaster(app, id, known)
		}
		memory := app.total().Memory
		for label, used := range app.used {
			if used.Memory > 0 {
				count := max(1, int(float64(app.containers)*float64(used.Memory)/float64(memory)+0.5))
				batches[label] = append(batches[label], &batch{app, divide(used, count), count, used})
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(batches)) {
		p.placeWhole(batches[label], byLabel[label])
		p.placeRest(batches[label], byLabel[label])
	}
}

// placeMaster puts a master on its node, and takes it out of the application's totals.
func (p *placer) placeMaster(app *listed, id cluster.NodeID, known bool) {
	if !known || p.room(id).Memory < app.Master.Memory {
		id = cluster.NodeID(slices.IndexFunc(p.left, func(n node) bool { return n.used.Memory >= app.Master.Memory }))
	}
	if id < 0 || p.room(id).Memory < app.Master.Memory {
		return // its node has just been lost; it waits for a new one
	}
	app.Holding = append(app.Holding, workloads.Held{Node: id, Size: app.Master, Count: 1, Master: true})
	p.charge(id, app.Master)
	label := p.nodes[id].Label
	app.used[label] = app.used[label].Sub(app.Master).Max(cluster.Resources{})
	app.containers--
}

// placeWhole gives the largest containers first to the node whose unexplained containers are, on
// average, the largest. With up to two sizes in a partition that explains every node exactly.
func (p *placer) placeWhole(batches []*batch, nodes []cluster.NodeID) {
	slices.SortStableFunc(batches, func(a, b *batch) int {
		// Few nodes can take a container with GPUs, so those choose first.
		return cmp.Or(cmp.Compare(b.size.Extra1+b.size.Extra2, a.size.Extra1+a.size.Extra2), cmp.Compare(b.size.Memory, a.size.Memory))
	})
	open := &byMeanSize{left: p.left}
	for _, id := range nodes {
		if p.left[id].containers > 0 {
			open.ids = append(open.ids, id)
		}
	}
	heap.Init(open)
	for _, b := range batches {
		var unfit []cluster.NodeID
		for b.count > 0 && b.size.Memory > 0 && open.Len() > 0 {
			id := open.ids[0]
			if !b.size.FitsIn(p.left[id].used) || b.size.Memory > p.room(id).Memory {
				unfit = append(unfit, heap.Pop(open).(cluster.NodeID))
				continue
			}
			p.put(b, id, b.size)
			if b.count--; p.left[id].containers > 0 {
				heap.Fix(open, 0)
			} else {
				heap.Pop(open)
			}
		}
		for _, id := range unfit {
			heap.Push(open, id)
		}
	}
}

// placeRest divides what is left of each batch among what is left of the nodes' loads and then, if the
// replies were saved at different moments, among free room.
func (p *placer) placeRest(batches []*batch, nodes []cluster.NodeID) {
	unexplained := func(id cluster.NodeID) cluster.Resources {
		space := p.left[id].used
		space.Memory = min(space.Memory, p.room(id).Memory)
		return space
	}
	for _, space := range []func(cluster.NodeID) cluster.Resources{unexplained, p.room} {
		next := 0
		for _, b := range batches {
			for b.total.Memory > 0 && next < len(nodes) {
				id := nodes[next]
				piece := b.total.Min(space(id)).Max(cluster.Resources{})
				if piece.Memory == 0 {
					next++
					continue
				}
				if piece.Memory > b.size.Memory && b.size.Memory > 0 {
					piece = piece.Min(b.size)
				}
				if piece.Memory == b.total.Memory { // the last piece brings along all else that the node has room for
					piece = piece.Max(b.total.Min(p.room(id)))
				}
				p.put(b, id, piece)
			}
		}
	}
}

func (p *placer) room(id cluster.NodeID) cluster.Resources { return p.nodes[id].Size.Sub(p.taken[id]) }

func (p *placer) charge(id cluster.NodeID, size cluster.Resources) {
	p.left[id].used = p.left[id].used.Sub(size)
	p.left[id].containers--
	p.taken[id] = p.taken[id].Add(size)
}

func (p *placer) put(b *batch, id cluster.NodeID, size cluster.Resources) {
	p.charge(id, size)
	b.total = b.total.Sub(size)
	key := holdingKey{b.app, id, size}
	if i, ok := p.index[key]; ok {
		b.app.Holding[i].Count++
		return
	}
	p.index[key] = len(b.app.Holding)
	b.app.Holding = append(b.app.Holding, workloads.Held{Node: id, Size: size, Count: 1})
}

// byMeanSize is a heap of nodes that have unexplained containers.
type byMeanSize struct {
	ids  []cluster.NodeID
	left []node
}

func (h *byMeanSize) Len() int      { return len(h.ids) }
func (h *byMeanSize) Swap(i, j int) { h.ids[i], h.ids[j] = h.ids[j], h.ids[i] }
func (h *byMeanSize) Push(id any)   { h.ids = append(h.ids, id.(cluster.NodeID)) }

func (h *byMeanSize) Pop() any {
	last := h.ids[len(h.ids)-1]
	h.ids = h.ids[:len(h.ids)-1]
	return last
}

func (h *byMeanSize) Less(i, j int) bool {
	a, b := h.left[h.ids[i]], h.left[h.ids[j]]
	mean := func(n node) float64 { return float64(n.used.Memory) / float64(n.containers) }
	// Among equals the fuller node goes first, which spreads an application as heartbeats do.
	return cmp.Or(cmp.Compare(mean(b), mean(a)), cmp.Compare(b.containers, a.containers), cmp.Compare(h.ids[i], h.ids[j])) < 0
}
