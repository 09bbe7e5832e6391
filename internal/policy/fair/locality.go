package fair

import (
	"time"

	"allocbench/allocator/cluster"
)

func (c *Config) delaysForLocality() bool {
	if c.Continuous {
		return c.Locality.NodeDelay >= 0 && c.Locality.RackDelay >= 0
	}
	return c.Locality.NodeThreshold >= 0 && c.Locality.RackThreshold >= 0
}

// delay is how far an ask has relaxed, packed into its Missed word. Workers that race to change it
// may lose a count, which lengthens the delay by one offer.
type delay struct {
	begun   bool
	allowed cluster.Locality
	// mark counts the offers since allowed was last widened or, under continuous scheduling, says
	// when that was, in milliseconds.
	mark int64
}

func delayOf(ask *cluster.Ask) delay {
	word := ask.Missed.Load()
	return delay{begun: word&1 == 1, allowed: cluster.Locality(word >> 1 & 3), mark: int64(word >> 3)}
}

func (d delay) storeIn(ask *cluster.Ask) {
	ask.Missed.Swap(uint64(d.mark)<<3 | uint64(d.allowed)<<1 | 1)
}

// acceptsLocality counts an offer, and reports how near the node is and whether that will do by now.
// See FSAppAttempt.getAllowedLocalityLevel.
func (p *Policy) acceptsLocality(now time.Duration, ask *cluster.Ask, node *cluster.Node) (cluster.Locality, bool) {
	if len(ask.Prefer) == 0 {
		return cluster.OffSwitch, true
	}
	locality := ask.LocalityOn(node)
	if !p.config.delaysForLocality() {
		return locality, true
	}
	d, l := delayOf(ask), &p.config.Locality
	waitedEnough, restart := false, int64(0)
	if p.config.Continuous {
		if restart = now.Milliseconds(); !d.begun {
			d.mark = restart
		}
		waitedEnough = restart-d.mark > [...]time.Duration{l.NodeDelay, l.RackDelay, 0}[d.allowed].Milliseconds()
	} else {
		d.mark++
		threshold := min(1, [...]float32{l.NodeThreshold, l.RackThreshold, 0}[d.allowed])
		waitedEnough = d.begun && float64(d.mark) > float64(len(p.cluster.Nodes()))*float64(threshold)
	}
	if waitedEnough && d.allowed != cluster.OffSwitch {
		d.allowed, d.mark = d.allowed+1, restart
		defer p.cluster.DelayChanged(node)
	}
	d.storeIn(ask)
	return locality, locality <= d.allowed
}

// tightenLocality makes an ask that got a nearer node than it would have taken hold out for as near a one.
// See FSAppAttempt.resetAllowedLocalityLevel.
func tightenLocality(ask *cluster.Ask, got cluster.Locality) {
	if got == cluster.OffSwitch {
		return
	}
	if d := delayOf(ask); got < d.allowed {
		d.allowed = got
		d.storeIn(ask)
	}
}
