package sim

import (
	"math"
	"math/bits"
	"time"

	"allocbench/results"
)

// Each doubling is cut into 64 buckets, so the middle of one is within 0.8% of all it holds.
const bucketBits = 6

// doubling is the counts of one power of two. The first has the values below 64, one to a bucket.
type doubling [1 << bucketBits]int64

// histogram summarises durations in constant space and a few nanoseconds each.
type histogram struct {
	doublings   [64 - bucketBits]*doubling
	n           int64
	sum         float64
	least, most time.Duration
}

func (h *histogram) add(d time.Duration) {
	d = max(d, 0)
	row := max(0, bits.Len64(uint64(d))-bucketBits)
	h.doubling(row)[d>>max(0, row-1)%(1<<bucketBits)]++
	h.include(1, float64(d), d, d)
}

func (h *histogram) doubling(row int) *doubling {
	if h.doublings[row] == nil {
		h.doublings[row] = new(doubling)
	}
	return h.doublings[row]
}

func (h *histogram) include(n int64, sum float64, least, most time.Duration) {
	if h.n == 0 || least < h.least {
		h.least = least
	}
	h.n, h.sum, h.most = h.n+n, h.sum+sum, max(h.most, most)
}

func (h *histogram) merge(o *histogram) {
	for row, counts := range o.doublings {
		for i := 0; counts != nil && i < len(counts); i++ {
			h.doubling(row)[i] += counts[i]
		}
	}
	if o.n > 0 {
		h.include(o.n, o.sum, o.least, o.most)
	}
}

// reset keeps the memory, so that a measured window allocates none.
func (h *histogram) reset() {
	for _, counts := range h.doublings {
		if counts != nil {
			*counts = doubling{}
		}
	}
	*h = histogram{doublings: h.doublings}
}

func (h *histogram) percentile(p float64) time.Duration {
	rank := int64(math.Ceil(p / 100 * float64(h.n)))
	for row, counts := range h.doublings {
		for i := 0; counts != nil && i < len(counts); i++ {
			if rank -= counts[i]; rank <= 0 {
				shift := max(0, row-1)
				middle := time.Duration(min(row, 1)<<bucketBits+i)<<shift + 1<<shift/2
				return min(max(middle, h.least), h.most)
			}
		}
	}
	return h.most
}

func (h *histogram) quantiles() results.Quantiles {
	if h.n == 0 {
		return results.Quantiles{}
	}
	return results.Quantiles{
		N: h.n, Mean: seconds(time.Duration(h.sum / float64(h.n))),
		P50: seconds(h.percentile(50)), P95: seconds(h.percentile(95)), P99: seconds(h.percentile(99)),
	}
}
