package record

import (
	"slices"
	"strconv"
	"strings"
)

// AxisKind says which field of a cell an Axis reads.
type AxisKind uint8

// The kinds of axis, in the order in which they are shown.
const (
	ByVariant AxisKind = iota
	BySweep
	ByContainers
	ByTarget
	ByAllocator
)

// Axis is one of the things that tell a run's cells apart.
type Axis struct {
	Kind AxisKind
	Name string // short enough to head a column
	Key  string // the swept setting, for BySweep
}

// Value returns the cell's place on the axis. It is empty if the cell has none.
func (a Axis) Value(c *Cell) string {
	switch a.Kind {
	case ByVariant:
		return c.Variant
	case ByTarget:
		return string(c.Target)
	case ByAllocator:
		return c.Allocator
	case ByContainers:
		if c.Containers > 0 {
			return strconv.Itoa(c.Containers)
		}
	case BySweep:
		for _, setting := range c.Sweep {
			if setting.Key == a.Key {
				return setting.Value
			}
		}
	}
	return ""
}

// Values returns the distinct values that cells take, in order of first appearance.
func (a Axis) Values(cells []*Cell) []string {
	var values []string
	for _, group := range (Axes{a}).Group(cells) {
		values = append(values, a.Value(group[0]))
	}
	return values
}

// Axes identifies cells by some of their axes.
type Axes []Axis

// AxesOf returns every axis of the cells, whether or not they differ on it.
func AxesOf(cells []*Cell) Axes {
	var keys []string
	for _, cell := range cells {
		for _, setting := range cell.Sweep {
			if !slices.Contains(keys, setting.Key) {
				keys = append(keys, setting.Key)
			}
		}
	}
	axes := Axes{{Kind: ByVariant, Name: "variant"}}
	for _, key := range keys {
		axes = append(axes, Axis{Kind: BySweep, Name: ShortKey(key, keys), Key: key})
	}
	return append(axes,
		Axis{Kind: ByContainers, Name: "containers"},
		Axis{Kind: ByTarget, Name: "target"},
		Axis{Kind: ByAllocator, Name: "allocator"})
}

// ShortKey returns the end of a dotted key: enough to mean something, and to differ from the others.
func ShortKey(key string, all []string) string {
	const shortest = 12
	parts := strings.Split(key, ".")
	for from := len(parts) - 1; from > 0; from-- {
		end := strings.Join(parts[from:], ".")
		shared := slices.ContainsFunc(all, func(other string) bool { return other != key && strings.HasSuffix(other, end) })
		if len(end) >= shortest && !shared {
			return end
		}
	}
	return key
}

// Varying returns the axes on which the cells differ.
func Varying(cells []*Cell) Axes {
	return AxesOf(cells).Keep(func(axis Axis) bool {
		return slices.ContainsFunc(cells, func(c *Cell) bool { return axis.Value(c) != axis.Value(cells[0]) })
	})
}

// Keep returns the axes that pass the test.
func (a Axes) Keep(wanted func(Axis) bool) Axes {
	return slices.DeleteFunc(slices.Clone(a), func(axis Axis) bool { return !wanted(axis) })
}

// Only returns the axes of the given kinds.
func (a Axes) Only(kinds ...AxisKind) Axes {
	return a.Keep(func(axis Axis) bool { return slices.Contains(kinds, axis.Kind) })
}

// Without returns the axes of all other kinds.
func (a Axes) Without(kinds ...AxisKind) Axes {
	return a.Keep(func(axis Axis) bool { return !slices.Contains(kinds, axis.Kind) })
}

// Except returns the axes less one.
func (a Axes) Except(one Axis) Axes { return a.Keep(func(axis Axis) bool { return axis != one }) }

// Group gathers the cells that agree on every axis, in order of first appearance.
func (a Axes) Group(cells []*Cell) [][]*Cell {
	var groups [][]*Cell
	index := map[string]int{}
	for _, cell := range cells {
		key := a.Key(cell)
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], cell)
	}
	return groups
}

// Of returns the cell's value on each axis.
func (a Axes) Of(c *Cell) []string {
	values := make([]string, len(a))
	for i, axis := range a {
		values[i] = axis.Value(c)
	}
	return values
}

// Key is equal for cells that agree on every axis.
func (a Axes) Key(c *Cell) string {
	var key []byte
	for _, axis := range a {
		key = strconv.AppendQuote(key, axis.Value(c))
	}
	return string(key)
}

// Pair is two cells that differ on one axis only.
type Pair struct{ Base, Other *Cell }

// PairUp matches each cell whose value on the axis is base with its counterpart whose value is other.
func PairUp(cells []*Cell, kind AxisKind, base, other string) []Pair {
	axis := Axis{Kind: kind}
	var pairs []Pair
	for _, group := range AxesOf(cells).Without(kind).Group(cells) {
		b := slices.IndexFunc(group, func(c *Cell) bool { return axis.Value(c) == base })
		o := slices.IndexFunc(group, func(c *Cell) bool { return axis.Value(c) == other })
		if b >= 0 && o >= 0 {
			pairs = append(pairs, Pair{group[b], group[o]})
		}
	}
	return pairs
}

// Measured returns the cells that hold at least one trial. They are in order of their axes, so that
// cells to be compared are neighbours.
func Measured(all []Cell) []*Cell {
	var cells []*Cell
	for i := range all {
		if len(all[i].Trials) > 0 {
			cells = append(cells, &all[i])
		}
	}
	return Varying(cells).order(cells)
}

// order sorts cells by each axis in turn, with values in order of first appearance.
func (a Axes) order(cells []*Cell) []*Cell {
	if len(a) == 0 {
		return cells
	}
	var ordered []*Cell
	for _, group := range a[:1].Group(cells) {
		ordered = append(ordered, a[1:].order(group)...)
	}
	return ordered
}

// Where returns the cells that pass the test.
func Where(cells []*Cell, test func(*Cell) bool) []*Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c *Cell) bool { return !test(c) })
}

// Largest returns the cells that ask for the most containers, since the waits that matter are theirs.
func Largest(cells []*Cell) []*Cell {
	most := 0
	for _, c := range cells {
		most = max(most, c.Containers)
	}
	return Where(cells, func(c *Cell) bool { return c.Containers == most })
}
