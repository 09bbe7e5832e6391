package world

import (
	"math"
	"math/bits"
	"time"

	"allocbench/internal/grow"
	"allocbench/results"
)

// Each doubling is cut into 64 buckets, so the middle of one is within 0.8% of all it holds.
const bucketBits = 6

// histogram summarises durations in constant space and a few nanoseconds each.
type histogram struct {
	counts      []int64
	n           int64
	sum         float64
	least, most time.Duration
}

func (h *histogram) add(d time.Duration) {
	d = max(d, 0)
	shift := max(0, bits.Len64(uint64(d))-bucketBits-1)
	bucket := shift<<bucketBits + int(d>>shift)
	if bucket >= len(h.counts) {
		h.counts = grow.To(h.counts, bucket)
	}
	h.counts[bucket]++
	if h.n == 0 || d < h.least {
		h.least = d
	}
	h.n++
	h.sum += float64(d)
	h.most = max(h.most, d)
}

func (h *histogram) merge(o *histogram) {
	if o.n == 0 {
		return
	}
	h.counts = grow.To(h.counts, len(o.counts)-1)
	for bucket, count := range o.counts {
		h.counts[bucket] += count
	}
	if h.n == 0 || o.least < h.least {
		h.least = o.least
	}
	h.n, h.sum, h.most = h.n+o.n, h.sum+o.sum, max(h.most, o.most)
}

func (h *histogram) reset() {
	clear(h.counts)
	*h = histogram{counts: h.counts}
}

func (h *histogram) percentile(p float64) time.Duration {
	rank := int64(math.Ceil(p / 100 * float64(h.n)))
	for bucket, count := range h.counts {
		if rank -= count; rank <= 0 {
			shift := max(0, bucket>>bucketBits-1)
			middle := time.Duration(bucket-shift<<bucketBits)<<shift + 1<<shift/2
			return min(max(middle, h.least), h.most)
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
