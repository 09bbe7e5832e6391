package allocator

import (
	"time"

	"allocbench/allocator/cluster"
)

// Sync builds the heartbeat-driven allocator: a node is offered only when it reports
// (CapacityScheduler.nodeUpdate, FairScheduler.nodeUpdate).
func Sync(site *Site) Allocator { return heartbeats{site.NewPlacer()} }

type heartbeats struct{ placer *Placer }

func (h heartbeats) Heartbeat(now time.Duration, node *cluster.Node) {
	h.placer.busyUntil = max(h.placer.busyUntil, now+h.placer.costs.Heartbeat)
	h.placer.Pass(now, node)
}
