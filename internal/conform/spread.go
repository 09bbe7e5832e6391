package conform

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"allocbench/internal/doc"
)

// Spread holds, for each application with several containers, the share of them on its busiest node.
type Spread struct {
	Hadoop []float64 `json:"hadoop"`
	Model  []float64 `json:"model"`
}

func (s *Spread) with(hadoop, model Outcome) *Spread {
	if s == nil {
		s = new(Spread)
	}
	s.Hadoop, s.Model = busiestShares(s.Hadoop, hadoop), busiestShares(s.Model, model)
	return s
}

func busiestShares(shares []float64, o Outcome) []float64 {
	for _, holding := range o.Final {
		if holding.Containers > 1 && len(holding.PerNode) > 0 {
			share := float64(slices.Max(holding.PerNode)) / float64(holding.Containers)
			at, _ := slices.BinarySearch(shares, share)
			shares = slices.Insert(shares, at, share)
		}
	}
	return shares
}

// distance returns the Kolmogorov-Smirnov distance between the two distributions, and the one that
// chance exceeds once in a thousand times.
func (s *Spread) distance() (found, allowed float64) {
	n, m := float64(len(s.Hadoop)), float64(len(s.Model))
	return stat.KolmogorovSmirnov(s.Hadoop, nil, s.Model, nil), min(1, 1.95*math.Sqrt(1/n+1/m))
}

func (s *Spread) differs() bool {
	found, allowed := s.distance()
	return found > allowed
}

func (s *Spread) describe() doc.Block {
	if s == nil || len(s.Hadoop) == 0 || len(s.Model) == 0 {
		return doc.Block{}
	}
	found, allowed := s.distance()
	return doc.Textf("An application's busiest node holds on average %s of its containers on Hadoop and %s in the model. "+
		"The Kolmogorov-Smirnov distance between the distributions is %.2f; chance explains up to %.2f.",
		doc.Percent(stat.Mean(s.Hadoop, nil)), doc.Percent(stat.Mean(s.Model, nil)), found, allowed)
}
