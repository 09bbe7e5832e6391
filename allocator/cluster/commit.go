package cluster

import (
	"time"

	"allocbench/internal/grow"
)

// Action is what a proposal would do.
type Action uint8

// The actions.
const (
	Nothing   Action = iota
	Grant            // one container on Node, and one on each of More
	Reserve          // hold Node for the ask
	Unreserve        // give up From
)

// Proposal is a policy's choice. Making one claims nothing; [Committer.Commit] checks it again.
type Proposal struct {
	Action   Action
	Locality Locality
	Ask      *Ask
	Node     *Node
	More     []*Node
	// From is the ask's reservation that a Grant uses up, on Node or on another.
	From *Reservation
	// Overtakes lets a Grant go on Node although it is reserved for another ask.
	Overtakes bool
}

// Fulfils reports whether the proposal uses up, or gives up, the reservation of its own node.
func (p *Proposal) Fulfils() bool { return p.From != nil && p.From.Node == p.Node }

// Committer is one worker's access to the books. A worker that stops in the middle of Commit keeps only
// the resources of that proposal from the others.
type Committer struct {
	// Retries counts compare-and-swaps that lost a race.
	Retries int64

	cluster *Cluster
	own     *Watcher
	spare   []*Container // by turf
	claimed []*Node
	_       [56]byte // the next hand belongs to another core
}

// NewCommitter returns a hand. Own, if not nil, is a watcher that the same goroutine reads.
func (c *Cluster) NewCommitter(own *Watcher) *Committer { return &Committer{cluster: c, own: own} }

// Commit carries out as much of a proposal as still fits, and returns how many containers it granted
// or reservations it changed. The user's account may not pass userCeiling.
//
// It claims in a fixed order (nodes, user, leaf, ancestors, and the ask last) and gives back what
// it cannot use. Since the ask comes last, it is never undone, and so never lost or granted twice.
func (h *Committer) Commit(now time.Duration, p *Proposal, userCeiling *Resources) int {
	done := 0
	reserved := p.Ask.reservations.Load()
	switch p.Action {
	case Grant:
		done = h.grant(now, p, userCeiling)
	case Reserve:
		done = h.reserve(now, p, userCeiling)
	case Unreserve:
		if h.cluster.dropReservation(p.From) {
			done = 1
		}
	}
	// After a failure too, if other goroutines may have seen the claims that were undone.
	if done > 0 || !h.cluster.SingleThreaded && h.cluster.Observer == nil || p.Ask.reservations.Load() != reserved {
		p.Ask.App.touch(h.own)
	}
	return done
}

func (h *Committer) grant(now time.Duration, p *Proposal, userCeiling *Resources) int {
	ask := p.Ask
	h.claimed = h.claimed[:0]
	if p.Overtakes {
		h.claimNode(p.Node, ask, p.Node.Reservation())
	} else {
		h.claimNode(p.Node, ask, p.From)
	}
	for _, node := range p.More {
		h.claimNode(node, ask, nil)
	}
	charged := 0
	switch {
	case len(h.claimed) == 0:
		return 0
	case p.From == nil || !h.cluster.options.ChargeReservations:
		charged = h.claimMeters(ask, len(h.claimed), userCeiling)
		if charged > 0 && p.From != nil {
			h.cluster.dropReservation(p.From)
		}
	case h.cluster.takeReservation(p.From):
		charged = 1 // the reservation's charge passes to the container
	}
	granted := 0
	if charged > 0 {
		granted = ask.claim(charged, &h.Retries)
	}
	if granted < charged {
		addAll(ask.meters, ask.size, granted-charged)
	}
	for _, node := range h.claimed[granted:] {
		node.add(ask.size, -1)
	}
	if h.claimed = h.claimed[:granted]; granted > 0 {
		numbered := now
		if p.Fulfils() {
			numbered = p.From.MadeAt
			ask.App.Fulfilled.add(ask.size, 1)
		}
		h.deliver(ask, now, numbered)
	}
	return granted
}

func (h *Committer) claimNode(node *Node, ask *Ask, from *Reservation) {
	if r := node.Reservation(); (r != nil && r != from) || node.Gone() {
		return
	}
	if node.claim(ask.size, 1, &node.limit, &h.Retries) == 1 {
		h.claimed = append(h.claimed, node)
	}
}

// claimMeters charges up to n containers to the user and every queue, and returns how many.
func (h *Committer) claimMeters(ask *Ask, n int, userCeiling *Resources) int {
	meters := ask.meters
	for i, meter := range meters {
		limit := userCeiling
		if i > 0 {
			limit = meter.limit.Load()
		}
		got := meter.claim(ask.size, n, limit, &h.Retries)
		if got < n {
			addAll(meters[:i], ask.size, got-n)
		}
		if n = got; n == 0 {
			break
		}
	}
	return n
}

func addAll(meters []*Usage, size packed, n int) {
	for _, meter := range meters {
		meter.add(size, n)
	}
}

// deliver makes a container on each claimed node and pushes them to the application in one step.
func (h *Committer) deliver(ask *Ask, now, numbered time.Duration) {
	c, app := h.cluster, ask.App
	h.spare = grow.To(h.spare, app.Shard.Number)
	spare := h.spare[app.Shard.Number]
	var batch chain
	for _, node := range h.claimed {
		if spare == nil {
			spare = c.pool.refill(app.Shard)
		}
		container := spare
		spare = container.next
		container.Ask, container.Node, container.GrantedAt, container.State = ask, node, now, Granted
		container.NumberedAt = numbered
		batch.prepend(container)
		c.nodeChanged(node)
	}
	h.spare[app.Shard.Number] = spare
	app.add(ask.size, len(h.claimed))
	if batch.pushOn(&app.inbox, &c.pool.closed) {
		if c.Observer != nil {
			c.Observer.Granted(app)
		}
		return
	}
	// The application left while this was in hand.
	app.uncharge(ask, len(h.claimed))
	var spent chain
	for container, left := batch.first, len(h.claimed); left > 0; left-- {
		next := container.next
		c.retire(container, &spent)
		container = next
	}
	c.recycle(app.Shard, spent)
}
