package confview

import (
	"math"

	"allocbench/allocator/cluster"
)

// Amount is an amount of resources, a fraction of the partition, or both.
type Amount struct {
	Resources *cluster.Resources `json:"resources,omitempty"`
	Fraction  *float64           `json:"fraction,omitempty"`
}

// vast stands in for a cluster of unknown size. In it percentages give their fractions, and
// absolute capacities are never scaled down.
var vast = cluster.Resources{Memory: 1 << 50, VCores: 1 << 50, Extra1: 1 << 50, Extra2: 1 << 50}

// isVast tells a part of a vast cluster from an amount that somebody wrote.
func isVast(amount int64) bool { return amount >= int64(vast.Memory)/1_000_000 }

// partition is what queues have their parts of: nodes or, if they are not known, a vast cluster.
type partition struct {
	total cluster.Resources
	known bool
}

// amount says as much of r as is known.
func (p partition) amount(r *cluster.Resources) Amount {
	if r == nil {
		return Amount{}
	}
	fraction := math.Round(1e6*float64(r.Memory)/float64(max(1, p.total.Memory))) / 1e6
	switch {
	case p.known:
		return Amount{Resources: r, Fraction: &fraction}
	case r.Memory == 0 || isVast(int64(r.Memory)):
		return Amount{Fraction: &fraction}
	}
	return Amount{Resources: r}
}
