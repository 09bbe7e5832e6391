package scenario

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

var quantity = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)([a-zµμ%]*)`)

// cutQuantity splits a leading number and its unit from text that [squeeze] has been applied to.
func cutQuantity(text string) (number float64, unit, rest string, ok bool) {
	match := quantity.FindStringSubmatch(text)
	if match == nil {
		return 0, "", "", false
	}
	number, err := strconv.ParseFloat(match[1], 64)
	return number, match[2], text[len(match[0]):], err == nil
}

var spacedUnit = regexp.MustCompile(`[\s\pZ]*([a-zµμ%]+)[\s\pZ]*`)

// squeeze lowers the letters and drops the spaces around units, but not those between digits.
func squeeze(text []byte) string {
	return spacedUnit.ReplaceAllString(strings.ToLower(string(text)), "$1")
}

// Memory is a size such as 512m or 1.5 GB. Units are powers of 1024 and a bare number is MB, as in YARN.
type Memory cluster.MB

// MaxMemory is the most that a node or container can have.
const MaxMemory Memory = 1 << 30

var memoryUnit = regexp.MustCompile(`^(?:([kmgt])i?b?)?$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Memory) UnmarshalText(text []byte) error {
	number, unit, rest, ok := cutQuantity(squeeze(text))
	prefix := memoryUnit.FindStringSubmatch(unit)
	if !ok || rest != "" || prefix == nil {
		return fmt.Errorf("%.80q is not a size; write one like 512m or 128g", text)
	}
	mb := number * map[string]float64{"k": 1.0 / 1024, "": 1, "m": 1, "g": 1 << 10, "t": 1 << 20}[prefix[1]]
	switch {
	case mb < 1 || mb > float64(MaxMemory):
		return fmt.Errorf("%.80s is out of range; use a size from 1m to %s", text, MaxMemory)
	case mb != math.Trunc(mb):
		return fmt.Errorf("%.80s is not a whole number of MB; write %.0fm or %.0fm", text, math.Floor(mb), math.Ceil(mb))
	}
	*m = Memory(mb)
	return nil
}

func (m Memory) String() string {
	if m%1024 == 0 {
		return fmt.Sprintf("%dg", int64(m/1024))
	}
	return fmt.Sprintf("%dm", int64(m))
}

// MarshalText implements [encoding.TextMarshaler].
func (m Memory) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// Duration is a time such as 500ms, 2 min or 1h30m, or "forever".
type Duration time.Duration

// Forever is the Duration that never ends.
const Forever = Duration(workloads.Never)

// MaxDuration is the longest Duration short of Forever.
const MaxDuration = 5 * 365 * 24 * time.Hour

var timeUnits = map[time.Duration]string{
	time.Nanosecond:  " ns ",
	time.Microsecond: " us µs μs ",
	time.Millisecond: " ms msec millis millisecond milliseconds ",
	time.Second:      " s sec secs second seconds ",
	time.Minute:      " m min mins minute minutes ",
	time.Hour:        " h hr hrs hour hours ",
	24 * time.Hour:   " d day days ",
}

func timeUnit(name string) (time.Duration, bool) {
	for unit, names := range timeUnits {
		if strings.Contains(names, " "+name+" ") {
			return unit, true
		}
	}
	return 0, false
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	rest := squeeze(text)
	switch rest {
	case "forever":
		*d = Forever
		return nil
	case "0":
		rest = "0s"
	}
	var total time.Duration
	for more := true; more; more = rest != "" {
		number, name, after, isQuantity := cutQuantity(rest)
		unit, isUnit := timeUnit(name)
		if !isQuantity || !isUnit {
			return fmt.Errorf("%.80q is not a time; write one with its unit, like 500ms, 30s or 2h", text)
		}
		if number*float64(unit) > float64(MaxDuration-total) {
			return fmt.Errorf("%.80s is past the limit of 5 years", text)
		}
		total, rest = total+time.Duration(math.Round(number*float64(unit))), after
	}
	*d = Duration(total)
	return nil
}

func (d Duration) String() string {
	if d == Forever {
		return "forever"
	}
	return time.Duration(d).String()
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// Share is a fraction of the whole, written as 85% or 0.85.
type Share float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Share) UnmarshalText(text []byte) error {
	number, unit, rest, ok := cutQuantity(squeeze(text))
	if unit == "%" {
		number /= 100
	}
	// A bare 1 could be 1% or all of it.
	if !ok || rest != "" || number > 1 || unit != "%" && (unit != "" || number == 1) {
		return fmt.Errorf("%.80q is not a share; write one from 0%% to 100%%, like 85%%", text)
	}
	*s = Share(number)
	return nil
}

func (s Share) String() string {
	return strconv.FormatFloat(math.Round(float64(s)*1e10)/1e8, 'f', -1, 64) + "%"
}

// MarshalText implements [encoding.TextMarshaler].
func (s Share) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Names is a list that is written without brackets when it has one item.
type Names []string

// MarshalYAML implements yaml.Marshaler.
func (n Names) MarshalYAML() (any, error) {
	if len(n) == 1 {
		return n[0], nil
	}
	return []string(n), nil
}

// Offered is load as a share of the cluster. Unlike a [Share] it may pass 100%.
type Offered float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (o *Offered) UnmarshalText(text []byte) error {
	if number, unit, rest, ok := cutQuantity(squeeze(text)); ok && unit == "%" && rest == "" && number > 0 {
		*o = Offered(number / 100)
		return nil
	}
	return fmt.Errorf("%.80q is not a load; write a percentage above zero, like 85%% or 150%%", text)
}

// MarshalText implements [encoding.TextMarshaler].
func (o Offered) MarshalText() ([]byte, error) { return Share(o).MarshalText() }
