package fair

import (
	"cmp"
	"math"
	"slices"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// kill is a marked container. Nothing but its own end takes the mark back.
type kill struct {
	at time.Duration
	id cluster.ContainerID
}

func (p *Policy) nextKill() time.Duration {
	if len(p.kills) == 0 {
		return allocator.Never
	}
	return p.kills[0].at
}

// living returns a marked container, or nil if it has ended.
func (p *Policy) living(k kill) *cluster.Container {
	if c := p.books.Container(k.id); c != nil && c.State != cluster.Stopping {
		return c
	}
	return nil
}

func (p *Policy) killDue(now time.Duration, preempt func(*cluster.Container)) {
	for p.nextKill() <= now {
		c := p.living(p.kills[0])
		if p.kills = p.kills[1:]; c != nil {
			preempt(c)
		}
	}
}

// hunt is one tick's choice of victims.
type hunt struct {
	*Policy
	killAt time.Duration
	marked map[*cluster.App]cluster.Resources
}

// tenants is the unmarked containers on one node.
type tenants struct {
	containers []*cluster.Container
	sorted     bool
}

func (p *Policy) newHunt(now time.Duration) *hunt {
	h := &hunt{Policy: p, killAt: now + p.config.Preemption.KillDelay, marked: map[*cluster.App]cluster.Resources{}}
	doomed := map[*cluster.Container]bool{}
	for _, k := range p.kills {
		if c := p.living(k); c != nil {
			doomed[c], h.marked[c.Ask.App] = true, h.marked[c.Ask.App].Add(c.Ask.Size)
		}
	}
	for id := range p.tenants {
		p.tenants[id] = tenants{containers: p.tenants[id].containers[:0]}
	}
	var containers []*cluster.Container
	for _, a := range p.books.Apps(nil) {
		_, anyDoomed := h.marked[a]
		containers = a.Containers(containers[:0])
		for _, c := range slices.Backward(containers) {
			if on := &p.tenants[c.Node.ID]; !anyDoomed || !doomed[c] {
				on.containers = append(on.containers, c)
			}
		}
	}
	return h
}

// candidatesOn returns a node's unmarked containers in the order they are considered: masters last.
// Within that Hadoop's order is a hash table's; here it is newest first.
func (h *hunt) candidatesOn(node *cluster.Node) []*cluster.Container {
	on := &h.tenants[node.ID]
	if !on.sorted {
		on.sorted = true
		slices.SortStableFunc(on.containers, func(a, b *cluster.Container) int {
			return cmp.Or(cmp.Compare(mastersAmong(a), mastersAmong(b)), cmp.Compare(b.GrantedAt, a.GrantedAt))
		})
	}
	return on.containers
}

func mastersAmong(containers ...*cluster.Container) (masters int) {
	for _, c := range containers {
		if c.Ask.Master {
			masters++
		}
	}
	return masters
}

// makeRoomFor marks victims for as many whole containers as an application is owed, counted by memory.
func (h *hunt) makeRoomFor(a *app) {
	owed := a.owed.Load().total()
	for _, ask := range a.books.Asks() {
		count := min(ask.Pending(), int(cluster.MemoryOnly.Ratio(owed, ask.Size)))
		if count == 0 {
			continue
		}
		owed = owed.Sub(ask.Size.Times(int64(count))).Max(nothing)
		nodes := slices.DeleteFunc(slices.Clone(h.books.Nodes()), func(node *cluster.Node) bool {
			return ask.Bound() && ask.LocalityOn(node) != cluster.NodeLocal
		})
		for range count {
			victims := h.choose(ask.Size, &nodes)
			if len(victims) == 0 {
				break
			}
			h.mark(victims, a)
		}
	}
}

// choose returns the victims on the first node that costs the fewest masters. It drops from the
// front of nodes those that can yield nothing more.
func (h *hunt) choose(size cluster.Resources, nodes *[]*cluster.Node) (best []*cluster.Container) {
	fewest := math.MaxInt
	for _, node := range *nodes {
		victims, enough := h.victimsOn(node, size)
		if !enough && fewest == math.MaxInt {
			*nodes = (*nodes)[1:]
		}
		if masters := mastersAmong(victims...); enough && masters < fewest {
			if best, fewest = victims, masters; masters == 0 {
				break
			}
		}
	}
	return best
}

// victimsOn returns the containers whose end would make room for size on a node.
func (h *hunt) victimsOn(node *cluster.Node, size cluster.Resources) (victims []*cluster.Container, enough bool) {
	room := node.Free()
	if r := node.Reservation(); r != nil {
		room = room.Sub(r.Ask.Size)
	}
	for _, mark := range h.earmarksOn(node) {
		room = room.Sub(mark.left)
	}
	room = room.Max(nothing)
	for _, c := range h.candidatesOn(node) {
		if h.expendable(c, victims) {
			victims, room = append(victims, c), room.Add(c.Ask.Size)
		}
		if size.FitsIn(room) {
			return victims, true
		}
	}
	return nil, false
}

// expendable reports whether a container may be killed beside others, without taking its
// application below its fair share.
func (h *hunt) expendable(c *cluster.Container, beside []*cluster.Container) bool {
	a := appOf(c.Ask.App)
	if !a.leaf.Preemptable || c.Ask.Master && !h.config.Preemption.takesMastersIn(a.leaf.Path) {
		return false
	}
	left := a.books.Used().Sub(h.marked[a.books]).Sub(c.Ask.Size)
	for _, other := range beside {
		if other.Ask.App == a.books {
			left = left.Sub(other.Ask.Size)
		}
	}
	return !h.below(a.leaf, left, *a.share.Load())
}

func (p *Preemption) takesMastersIn(path string) bool {
	if takes, set := p.MastersIn[path]; set {
		return takes
	}
	return p.Masters
}

func (h *hunt) mark(victims []*cluster.Container, starved *app) {
	node, freed := victims[0].Node, nothing
	for _, c := range victims {
		h.kills = append(h.kills, kill{h.killAt, c.ID()})
		h.marked[c.Ask.App], freed = h.marked[c.Ask.App].Add(c.Ask.Size), freed.Add(c.Ask.Size)
	}
	h.tenants[node.ID].containers = slices.DeleteFunc(h.candidatesOn(node), func(c *cluster.Container) bool { return slices.Contains(victims, c) })
	h.addEarmark(starved, node, freed)
}
