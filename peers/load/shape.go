// Package load defines what every scheduler in the comparison is asked to do.
package load

import (
	"fmt"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
	"allocbench/workloads/churn"
)

// Shape is a cluster and its load. Applications are dealt out to equal queues, one user each.
type Shape struct {
	Name                string
	Nodes, Apps, Queues int
	Slots               int // containers that fit on one node
	// Churn keeps the cluster at Fill by granting, collecting and releasing. Otherwise the
	// applications ask at once for Fill of an empty cluster.
	Churn bool
}

// Fill is the share of the cluster that the applications use.
const Fill = 0.95

// RareHeartbeat is a heartbeat interval that outlasts a measurement.
const RareHeartbeat = 5 * time.Minute

// Container is the size of every container.
var Container = cluster.Resources{Memory: 1024, VCores: 1}

// Node returns the size of every node.
func (s Shape) Node() cluster.Resources { return Container.Times(int64(s.Slots)) }

// QueueName names a leaf under root.
func QueueName(queue int) string { return fmt.Sprintf("q%d", queue) }

// Spec describes an application. It holds Requested containers, and under churn a wave more.
func (s Shape) Spec(app int) (spec workloads.Spec, wave int) {
	spec.Name, spec.User, spec.Queue = fmt.Sprintf("app%d", app), fmt.Sprintf("user%d", app), QueueName(app%s.Queues)
	spec.Size = Container
	spec.Requested = int(Fill * float64(s.Nodes*s.Slots) / float64(s.Apps))
	if s.Churn {
		spec.Requested, wave = churn.Split(s.Nodes*s.Slots, s.Apps, Fill)
	}
	return spec, wave
}

// Initial counts the containers that the applications ask for at the start.
func (s Shape) Initial() int64 {
	spec, wave := s.Spec(0)
	return int64(s.Apps) * int64(spec.Requested+wave)
}

// Timing bounds a measurement. Under churn it is Window long, and starts Warmup after the cluster
// has filled. The filling of an empty cluster is cut off after Warmup + Window.
type Timing struct{ Warmup, Window time.Duration }

// Rate is grants per second.
type Rate float64

// Over returns the rate of a number of grants.
func Over(grants int64, elapsed time.Duration) Rate { return Rate(float64(grants) / elapsed.Seconds()) }

// Shapes lists the loads that are compared. The first is the product's throughput scenario.
var Shapes = []Shape{
	{Name: "throughput", Nodes: 1000, Slots: 128, Apps: 50, Queues: 10, Churn: true},
	{Name: "few-nodes", Nodes: 100, Slots: 128, Apps: 50, Queues: 10, Churn: true},
	{Name: "many-nodes", Nodes: 10_000, Slots: 8, Apps: 50, Queues: 10, Churn: true},
	{Name: "few-apps", Nodes: 1000, Slots: 16, Apps: 2, Queues: 2, Churn: true},
	{Name: "many-apps", Nodes: 1000, Slots: 64, Apps: 1000, Queues: 100, Churn: true},
	{Name: "many-queues", Nodes: 1000, Slots: 128, Apps: 100, Queues: 100, Churn: true},
	{Name: "empty", Nodes: 1000, Slots: 105, Apps: 50, Queues: 1},
	{Name: "empty-small", Nodes: 100, Slots: 110, Apps: 50, Queues: 2},
	{Name: "empty-large", Nodes: 10_000, Slots: 8, Apps: 1000, Queues: 10},
}
