package capacity

import (
	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// offerAsk tries one ask on one node. Where shortfall is positive, the limits leave no room for
// the container unless the ask gives up a reservation of at least that size.
func (l *line) offerAsk(ask *cluster.Ask, node *cluster.Node, shortfall cluster.Resources) outcome {
	a := &l.attempt
	locality := cluster.OffSwitch
	if len(ask.Prefer) > 0 {
		a.need = 1 // every offer counts towards the delay
		var near bool
		if locality, near = l.nearEnough(ask, node); !near {
			return l.notHere(ask)
		}
	}
	if !node.CouldHold(ask.Size) {
		a.need = 1 // a larger node might be reserved, however little it has free
		return l.notHere(ask)
	}
	fits, mustSwap := ask.Size.FitsIn(node.Free()), l.isShort(shortfall)
	var from *cluster.Reservation
	action := cluster.Grant
	switch {
	case mustSwap:
		if from = l.reservationToSwap(ask, shortfall); from == nil {
			return l.notHere(ask)
		}
		if !fits {
			a.need = min(a.need, ask.Size.Memory)
			return l.notHere(ask)
		}
	case !l.mayHoldMore(ask):
		a.need = min(a.need, ask.Size.Memory)
		if from = l.reservationToSwap(ask, ask.Size); from == nil || !fits {
			return l.notHere(ask)
		}
	case !fits:
		action = cluster.Reserve
	}
	p := a.proposal
	p.Action, p.Locality, p.Ask, p.Node, p.From = action, locality, ask, node, from
	return placed
}

// restartDelay forgets the offers that an ask has missed, once it is placed near enough.
func (l *line) restartDelay(p *cluster.Proposal) {
	if p.Locality == cluster.NodeLocal || (p.Locality == cluster.RackLocal && l.config.RackLocalityFullReset) {
		p.Ask.Missed.Swap(0)
	}
}

// notHere is the outcome for an ask that cannot use the node. An ask bound to its hosts lets the
// application's next ask try, and does not count the offer.
func (l *line) notHere(ask *cluster.Ask) outcome {
	if ask.Bound() {
		return nextAsk
	}
	return passed
}

func (l *line) isShort(shortfall cluster.Resources) bool {
	return l.config.ReservationsContinueLooking && !l.Fits(shortfall, cluster.Resources{})
}

// nearEnough counts an offer to an ask with preferences, and applies the locality delay.
func (l *line) nearEnough(ask *cluster.Ask, node *cluster.Node) (cluster.Locality, bool) {
	locality := ask.LocalityOn(node)
	if ask.Strict {
		return locality, locality == cluster.NodeLocal
	}
	missed, nodes := int(ask.Missed.Add(1)), len(l.policy.books.Nodes())
	switch {
	case locality == cluster.NodeLocal:
		return locality, true
	case locality == cluster.RackLocal && missed > min(nodes, l.config.NodeLocalityDelay):
		return locality, true
	}
	return cluster.OffSwitch, l.waitedOut(ask, missed, nodes)
}

// waitedOut reports whether an ask with preferences has missed enough offers to go anywhere.
func (l *line) waitedOut(ask *cluster.Ask, missed, nodes int) bool {
	if l.config.RackLocalityDelay > -1 {
		return missed > min(nodes, l.config.NodeLocalityDelay+l.config.RackLocalityDelay)
	}
	factor := min(float32(ask.Locations()-1)/float32(nodes), 1)
	return float32(missed) > min(float32(nodes), float32(ask.Pending())*factor)
}

// mayHoldMore reports whether an ask may take a node beside those that it has reserved. The more
// often its reservations have been renewed, the more it may hold.
func (l *line) mayHoldMore(ask *cluster.Ask) bool {
	held, pending := len(ask.Reservations()), ask.Pending()
	if pending > held || held == 0 {
		return true
	}
	least, reachable := l.renewalsNeeded(ask, held, pending)
	if !reachable {
		return false
	}
	a := &l.attempt
	renewed, notBefore := ask.Renewed(a.now, least)
	if renewed {
		return true
	}
	if a.lapses = min(a.lapses, notBefore-1); a.lapses <= a.now || l.config.MultiNode {
		a.need = 1
	}
	return false
}

// renewalsNeeded returns how many renewals let an ask that holds as many reservations as it has
// containers pending, or more, take another node. The larger the ask, the more it takes.
func (l *line) renewalsNeeded(ask *cluster.Ask, held, pending int) (least int64, reachable bool) {
	maximum := queueOf(ask.App.Queue).MaximumAllocation
	factor := min(l.Ratio(ask.Size, maximum), l.Ratio(maximum.Sub(l.config.Minimum), maximum))
	if factor >= 1 {
		return 0, false
	}
	// Start just short of the least that is enough, and let Hadoop's own rounding settle it.
	least = int64(float64(held-pending+1) * float64(held) / float64(1-factor) * (1 - 1e-6))
	for int(float32(least)/float32(held)*(1-factor))+pending <= held {
		least++
	}
	return least, true
}

func (l *line) reservationToSwap(ask *cluster.Ask, atLeast cluster.Resources) *cluster.Reservation {
	if l.config.ReservationsContinueLooking && l.Fits(atLeast, ask.Size) {
		for _, r := range ask.Reservations() {
			if r.Node.Reservation() == r {
				return r
			}
		}
	}
	return nil
}

// revisit deals with a reserved node, which serves nobody else: it drops the reservation if the ask
// is gone, fulfils it if it now fits, and otherwise renews it.
func (l *line) revisit(r *cluster.Reservation, p *cluster.Proposal) {
	ask := r.Ask
	action, locality := cluster.Unreserve, cluster.OffSwitch
	if ask.Pending() > 0 {
		if len(ask.Prefer) > 0 {
			locality, _ = l.nearEnough(ask, r.Node)
		}
		if !ask.Size.FitsIn(r.Node.Free()) {
			r.Renew()
			if l.lapses < allocator.Never {
				l.need = 1 // this offer may have come out of turn
			}
			return
		}
		action = cluster.Grant
	}
	p.Action, p.Locality, p.Ask, p.Node, p.From = action, locality, ask, r.Node, r
}
