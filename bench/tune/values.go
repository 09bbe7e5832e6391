package tune

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// magnitude orders values. Times count in milliseconds, a negative count is "no limit", and words
// other than true and false are NaN, which leaves them in the order given.
func magnitude(value string) float64 {
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		if number < 0 {
			return math.Inf(1)
		}
		return number
	}
	if t, err := time.ParseDuration(value); err == nil {
		return float64(t) / float64(time.Millisecond)
	}
	if rank := slices.Index([]string{"false", "true"}, value); rank >= 0 {
		return float64(rank)
	}
	return math.NaN()
}

func sameValue(a, b string) bool { return a == b || magnitude(a) == magnitude(b) }

const (
	rangeSteps = 8   // values that stand for LOW..HIGH
	maxValues  = 256 // in a list
)

func parseValues(list string) (values []string, err error) {
	if low, high, isRange := strings.Cut(list, ".."); isRange {
		return spread(strings.TrimSpace(low), strings.TrimSpace(high))
	}
	for value := range strings.SplitSeq(list, ",") {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	if len(values) > maxValues {
		return nil, fmt.Errorf("more than the limit of %d values; give a range as LOW..HIGH", maxValues)
	}
	return values, nil
}

// spread returns values from low to high in equal ratios, or in equal steps if low is zero.
func spread(low, high string) ([]string, error) {
	from, to := magnitude(low), magnitude(high)
	isTime := strings.ContainsAny(high, "smh")
	if !(from < to) || math.IsInf(to, 0) || from > 0 && isTime != strings.ContainsAny(low, "smh") {
		return nil, fmt.Errorf("%.40s..%.40s is not a range; write one like 1..100 or 50ms..2s", low, high)
	}
	values := []string{low}
	for step := 1; step < rangeSteps-1; step++ {
		share := float64(step) / (rangeSteps - 1)
		value := to * share
		if from > 0 {
			value = from * math.Pow(to/from, share)
		}
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 2, 64), 64)
		switch {
		case value <= from || value >= to: // rounding took it out of the range
		case isTime && value < 1:
			values = append(values, fmt.Sprintf("%.0fus", value*1000))
		case isTime:
			values = append(values, fmt.Sprintf("%.0fms", value))
		case strings.Contains(low+high, "."):
			values = append(values, strconv.FormatFloat(value, 'f', -1, 64))
		default:
			values = append(values, fmt.Sprintf("%.0f", value))
		}
	}
	return slices.Compact(append(values, high)), nil
}
