package fair

import (
	"math"

	"allocbench/allocator/cluster"
)

// mayReserve reports whether an ask is large enough to reserve a node, and its application starved enough.
// See FSAppAttempt.isReservable.
func (p *Policy) mayReserve(a *app, ask *cluster.Ask, usage cluster.Resources) bool {
	if from := p.config.ReserveFrom; ask.Size.Memory < from.Memory && ask.Size.FitsIn(from) {
		return false // the usual case, decided without the cluster's size
	}
	scale := p.scale(a.leaf)
	return scale.Compare(ask.Size, p.config.ReserveFrom) >= 0 && p.starved(a, usage)
}

// starved reports whether an application is under its fair share, or owed some of its queue's minimum.
func (p *Policy) starved(a *app, usage cluster.Resources) bool {
	return p.below(a.leaf, usage, *a.share.Load()) || !a.owed.Load().minShare.IsZero()
}

func (p *Policy) mayReserveNode(a *app, ask *cluster.Ask, node *cluster.Node, locality cluster.Locality) bool {
	if !p.mayReserve(a, ask, a.state.Used()) || p.reservedFor(a, node) != nil {
		return false
	}
	if locality == cluster.RackLocal {
		return p.underReservationLimit(a, &node.Rack)
	}
	return locality == cluster.NodeLocal || p.underReservationLimit(a, nil)
}

// underReservationLimit reports whether an application may reserve one more of all the nodes, or of one rack's.
// See FSAppAttempt.reservationExceedsThreshold.
func (p *Policy) underReservationLimit(a *app, rack *cluster.RackID) bool {
	nodes, held := len(p.cluster.Nodes()), 0
	for _, ask := range a.state.Asks() {
		if rack == nil {
			held += len(ask.Reservations())
			continue
		}
		for _, r := range ask.Reservations() {
			if r.Node.Rack == *rack {
				held++
			}
		}
	}
	if rack != nil && held > 0 {
		for _, node := range p.cluster.Nodes() {
			if node.Rack != *rack {
				nodes--
			}
		}
	}
	return float64(held) < math.Ceil(float64(float32(nodes)*p.config.ReservableNodes))
}
