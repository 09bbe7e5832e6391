package allocator

import (
	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

// Prospects knows which nodes are worth an offer.
type Prospects struct {
	policy   Policy
	view     View
	anywhere bool
	rooms    order.Rooms
	// gains counts the times that a node has been found to have room.
	gains uint64
}

// NewProspects returns prospects with no nodes.
func NewProspects(policy Policy, view View) *Prospects {
	return &Prospects{policy: policy, view: view, anywhere: policy.Traits().Anywhere}
}

// Refresh looks at a node that has changed, and returns its room.
func (p *Prospects) Refresh(node *cluster.Node) cluster.MB {
	room := p.room(node)
	p.rooms.Put(order.Place{Node: node.ID}, room)
	if room > 0 {
		p.gains++
	}
	return room
}

func (p *Prospects) room(node *cluster.Node) cluster.MB {
	if !node.Heard() {
		return -1
	}
	return p.policy.Room(node)
}

// Need returns the least room that makes a node worth an offer.
func (p *Prospects) Need() cluster.MB {
	need := p.view.Need()
	if p.anywhere && p.rooms.Largest() >= need {
		return 0
	}
	return need
}
