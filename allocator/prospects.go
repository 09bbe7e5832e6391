package allocator

import (
	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

// CandidateNodes knows which nodes are worth an offer.
type CandidateNodes struct {
	policy   Policy
	view     View
	anywhere bool
	rooms    order.FreeSpaceIndex
	// gains counts the times that a node has been found to have room.
	gains uint64
}

// NewCandidateNodes returns prospects with no nodes.
func NewCandidateNodes(policy Policy, view View) *CandidateNodes {
	return &CandidateNodes{policy: policy, view: view, anywhere: policy.Traits().Anywhere}
}

// Refresh looks at a node that has changed, and returns its room.
func (p *CandidateNodes) Refresh(node *cluster.Node) cluster.MB {
	room := p.room(node)
	p.rooms.Put(order.Position{Node: node.ID}, room)
	if room > 0 {
		p.gains++
	}
	return room
}

func (p *CandidateNodes) room(node *cluster.Node) cluster.MB {
	if !node.Heard() {
		return -1
	}
	return p.policy.FreeSpaceHint(node)
}

// LeastUsefulSize returns the least room that makes a node worth an offer.
func (p *CandidateNodes) LeastUsefulSize() cluster.MB {
	need := p.view.LeastUsefulSize()
	if p.anywhere && p.rooms.Largest() >= need {
		return 0
	}
	return need
}
