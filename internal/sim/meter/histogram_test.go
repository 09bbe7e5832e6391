package meter

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestMergedHistogramsGivePercentilesWithinABucket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for largestBit := 1; largestBit < 62; largestBit++ {
		var halves [2]Histogram
		values := make([]time.Duration, 200)
		for i := range values {
			values[i] = time.Duration(random.Int64N(1 << (1 + random.IntN(largestBit))))
			halves[i%2].Add(values[i])
		}
		halves[0].merge(&halves[1])
		slices.Sort(values)
		for _, p := range []int{1, 50, 95, 100} {
			if got, want := halves[0].percentile(float64(p)), values[2*p-1]; math.Abs(float64(got-want)) > 0.008*float64(want) {
				t.Errorf("up to 2^%d: p%d is %d, want %d", largestBit, p, got, want)
			}
		}
	}
}
