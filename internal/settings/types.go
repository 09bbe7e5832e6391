package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"allocbench/allocator/cluster"
)

// Bool declares a setting that is true or false, in any letter case. Any other word is refused;
// the reader of Hadoop's files then falls back on the default, as Hadoop does.
func Bool(file File, pattern string, fallback bool, help string) *Key[bool] {
	return Custom(file, pattern, "bool", fallback, help, func(text string) (bool, error) {
		if word := strings.ToLower(text); word == "true" || word == "false" {
			return word == "true", nil
		}
		return false, errors.New("must be true or false")
	})
}

// Int declares a setting that is a Java int.
func Int(file File, pattern string, fallback int, help string) *Key[int] {
	return Custom(file, pattern, "int", fallback, help, func(text string) (int, error) {
		n, err := javaInteger(text, 32)
		if err != nil {
			return 0, errors.New("must be a whole number, at most 2147483647")
		}
		return int(n), nil
	})
}

// Float declares a setting that is a finite number.
func Float(file File, pattern string, fallback float64, help string) *Key[float64] {
	return Custom(file, pattern, "float", fallback, help, javaFloat)
}

// Millis declares a duration written as a whole number of milliseconds.
func Millis(file File, pattern string, fallback time.Duration, help string) *Key[time.Duration] {
	return counted(file, pattern, fallback, help, "milliseconds", time.Millisecond).Unit("ms")
}

// Seconds declares a duration written as a whole number of seconds.
func Seconds(file File, pattern string, fallback time.Duration, help string) *Key[time.Duration] {
	return counted(file, pattern, fallback, help, "seconds", time.Second).Unit("s")
}

func counted(file File, pattern string, fallback time.Duration, help, unitName string, unit time.Duration) *Key[time.Duration] {
	parse := func(text string) (time.Duration, error) { return wholeUnits(text, unitName, unit) }
	return Custom(file, pattern, "duration", fallback, help, parse).
		Format(func(d time.Duration) string { return strconv.FormatInt(int64(d/unit), 10) })
}

// Forever is the longest duration a setting yields. People write Long.MAX_VALUE for "never"; this
// stands for it, and can still be added to a time.
const Forever = 50 * 365 * 24 * time.Hour

func wholeUnits(text, unitName string, unit time.Duration) (time.Duration, error) {
	n, err := javaInteger(text, 64)
	if err != nil {
		return 0, fmt.Errorf("must be a whole number of %s, without a unit", unitName)
	}
	limit := int64(Forever / unit)
	return time.Duration(max(-limit, min(n, limit))) * unit, nil
}

// Duration declares a duration that is written with its unit, such as 200us, and is not negative.
func Duration(file File, pattern string, fallback time.Duration, help string) *Key[time.Duration] {
	return Custom(file, pattern, "duration", fallback, help, durationWithUnit).Format(formatDuration)
}

func durationWithUnit(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("must be a duration such as 200us, 5ms or 1s")
	}
	return min(d, Forever), nil
}

func formatDuration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }

// fineMillis is Millis that also takes a duration with a unit. Whole milliseconds are kept as
// Hadoop writes them.
func fineMillis(file File, pattern string, fallback time.Duration, help string) *Key[time.Duration] {
	k := Millis(file, pattern, fallback, help)
	parse, format := k.parse, k.format
	k.reformat = true
	k.declaration.inHadoopFile = func(text string) error {
		_, err := parse(text)
		return err
	}
	k.parse = func(text string) (time.Duration, error) {
		if d, err := parse(text); err == nil && d >= 0 {
			return d, nil
		}
		return durationWithUnit(text)
	}
	return k.Format(func(d time.Duration) string {
		if d%time.Millisecond == 0 {
			return format(d)
		}
		return formatDuration(d)
	})
}

// MB declares an amount of memory written as a whole number of MB.
func MB(file File, pattern string, fallback cluster.MB, help string) *Key[cluster.MB] {
	return Custom(file, pattern, "size", fallback, help, func(text string) (cluster.MB, error) {
		n, err := javaInteger(text, 32)
		if err != nil {
			return 0, errors.New("must be a whole number of MB without a unit, such as 8192")
		}
		return cluster.MB(n), nil
	}).Unit("MB")
}

// String declares a setting that is any text.
func String(file File, pattern, fallback, help string) *Key[string] {
	return Custom(file, pattern, "string", fallback, help, func(text string) (string, error) { return text, nil })
}

// List declares a comma-separated list, empty by default. Items are trimmed and empty ones dropped.
func List(file File, pattern, help string) *Key[[]string] {
	return Custom(file, pattern, "list", nil, help, func(text string) ([]string, error) { return SplitList(text), nil }).
		Format(func(items []string) string { return strings.Join(items, ",") })
}

// SplitList returns the trimmed, non-empty items of a comma-separated list.
func SplitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Enum declares a setting that is one of choices, in any letter case. Get returns it as choices spells it.
func Enum(file File, pattern, fallback, help string, choices ...string) *Key[string] {
	k := Custom(file, pattern, "enum", fallback, help, func(text string) (string, error) {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			return "", fmt.Errorf("must be one of %s", strings.Join(choices, ", "))
		}
		return choices[i], nil
	})
	k.declaration.Choices, k.reformat = choices, true
	return k
}

// AtLeast is a [Key.Check] that refuses values below least.
func AtLeast[T cmp.Ordered](least T) func(T) error {
	return func(value T) error {
		if value < least {
			return fmt.Errorf("must be at least %v", least)
		}
		return nil
	}
}

// Between is a [Key.Check] that refuses values outside least to most.
func Between[T cmp.Ordered](least, most T) func(T) error {
	return func(value T) error {
		if value < least || value > most {
			return fmt.Errorf("must be from %v to %v", least, most)
		}
		return nil
	}
}

// javaInteger reads a number as Hadoop's Configuration does: decimal, or hexadecimal after 0x.
func javaInteger(text string, bits int) (int64, error) {
	if strings.ContainsAny(text, "xX") && !strings.Contains(text, "_") {
		return strconv.ParseInt(text, 0, bits)
	}
	return strconv.ParseInt(text, 10, bits)
}

// javaFloat reads a number as Java does, which allows a final f or d.
func javaFloat(text string) (float64, error) {
	if n := len(text); n > 1 && strings.ContainsRune("fFdD", rune(text[n-1])) {
		text = text[:n-1]
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.Abs(f) > math.MaxFloat32 || strings.Contains(text, "_") {
		return 0, errors.New("must be a number such as 0.5")
	}
	return f, nil
}
