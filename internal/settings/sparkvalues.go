package settings

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"allocbench/allocator/cluster"
)

var (
	sparkAmount    = regexp.MustCompile(`^([0-9]+)([a-z]*)$`)
	sparkSizeUnits = map[string]int64{
		"b": 1, "k": 1 << 10, "kb": 1 << 10, "m": 1 << 20, "mb": 1 << 20, "g": 1 << 30, "gb": 1 << 30,
		"t": 1 << 40, "tb": 1 << 40, "p": 1 << 50, "pb": 1 << 50,
	}
	sparkTimeUnits = map[string]time.Duration{
		"us": time.Microsecond, "ms": time.Millisecond, "s": time.Second,
		"m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// parseSparkAmount reads a whole number and a unit, which is bare if there is none. Amounts above
// limit give limit.
func parseSparkAmount[T ~int64](text string, units map[string]T, bare string, limit T) (amount T, ok bool) {
	parts := sparkAmount.FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return 0, false
	}
	if parts[2] == "" {
		parts[2] = bare
	}
	n, err := strconv.ParseInt(parts[1], 10, 64)
	unit, known := units[parts[2]]
	if err != nil || !known {
		return 0, false
	}
	if T(n) > limit/unit {
		return limit, true
	}
	return T(n) * unit, true
}

func sparkSize(key string, fallback cluster.MB, bare, help string) *Key[cluster.MB] {
	const tooLarge = (math.MaxInt32 + 1) << 20
	return Custom(SparkDefaults, key, "size", fallback, help, func(text string) (cluster.MB, error) {
		bytes, ok := parseSparkAmount(text, sparkSizeUnits, bare, tooLarge)
		if !ok {
			return 0, errors.New("must be a whole number and a unit with nothing between or after, such as 1536m or 2g")
		}
		if bytes == tooLarge {
			return 0, errors.New("must be less than 2p; a number without a unit counts MB")
		}
		return cluster.MB(bytes >> 20), nil
	}).Unit(map[string]string{"b": "bytes", "m": "MB"}[bare]).
		Format(func(size cluster.MB) string { return strconv.FormatInt(int64(size), 10) + "m" })
}

// sparkTime declares a time, which Spark truncates to the unit of a bare number.
func sparkTime(key string, fallback time.Duration, bare, help string) *Key[time.Duration] {
	unit := sparkTimeUnits[bare]
	return Custom(SparkDefaults, key, "duration", fallback, help, func(text string) (time.Duration, error) {
		d, ok := parseSparkAmount(text, sparkTimeUnits, bare, Forever)
		if !ok {
			return 0, errors.New("must be a whole number and a unit with nothing between or after, such as 1500ms, 30s or 2min")
		}
		return d.Truncate(unit), nil
	}).Unit(bare).Format(func(d time.Duration) string { return strconv.FormatInt(int64(d/unit), 10) + bare })
}
