package scenario

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGroupsScaleTogether(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		counts, sum := make([]int, 1+random.IntN(5)), 0
		for i := range counts {
			counts[i] = 1 + random.IntN(30)
			sum += counts[i]
		}
		before := make([]int, len(counts))
		for total := len(counts); total <= 2*sum; total++ {
			shares, given := Apportion(counts, total), 0
			for i, share := range shares {
				if given += share; share < max(1, before[i]) || total%sum == 0 && share != counts[i]*total/sum {
					t.Fatalf("%v over %d gives %v, after %v", counts, total, shares, before)
				}
			}
			if before = slices.Clone(shares); given != total {
				t.Fatalf("%v over %d gives %v", counts, total, shares)
			}
		}
	}
}
