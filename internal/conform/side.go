package conform

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
)

// Side is the model or a real ResourceManager, as a case is played on it.
type Side interface {
	sim.ResourceManager
	// Now is the time to pass to its calls.
	Now() time.Duration
	// Wait lets the scheduler's timers run.
	Wait(time.Duration) error
	// AwaitUpdate returns once the Fair Scheduler has recomputed demand and shares.
	AwaitUpdate() error
	// AwaitPreemption returns once the Capacity Scheduler's preemption chooses no more containers.
	AwaitPreemption() error

	// ReservedNodes returns the application that holds each reserved node.
	ReservedNodes() (map[cluster.NodeID]cluster.AppID, error)
	// Reserved returns how much an application has reserved in all.
	Reserved(cluster.AppID) (cluster.Resources, error)
}
