package explain

import (
	"fmt"
	"strconv"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/bench"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// edit is one value that the user would change.
type edit struct {
	key      string
	from, to string
	place    input.Place // of the present value, if it is set
	// allocator and heap stand in for a plain setting where they are not zero.
	allocator string
	heap      cluster.MB
}

// remedy is one way to remove a wait: sets of edits, from the mildest to the strongest.
type remedy [][]edit

func apply(cell *bench.Cell, app string, edits []edit) (*bench.Cell, error) {
	var changes []bench.Setting
	allocator := cell.Allocator
	for _, e := range edits {
		switch {
		case e.heap > 0:
			cell = cell.WithHeap(app, e.heap)
		case e.allocator != "":
			allocator = e.allocator
		default:
			changes = append(changes, bench.Setting{Key: e.key, Value: e.to})
		}
	}
	changed, err := cell.With(changes...)
	changed.Allocator = allocator
	return changed, err
}

// change returns the edit that sets a key. Scope fills the key's placeholders.
func change[T any](sc scene, key *settings.Key[T], scope []string, to string) edit {
	e := edit{key: key.Name(scope...), from: key.Declaration().Default(sc.values.Version()), to: to}
	if entry, set := sc.values.Entry(e.key); set {
		e.from, e.place = entry.Value, entry.Place
	}
	if e.from == "" {
		e.from = "unset"
	}
	return e
}

func ladder[T any](sc scene, key *settings.Key[T], scope []string, steps ...string) (r remedy) {
	for _, step := range steps {
		r = append(r, []edit{change(sc, key, scope, step)})
	}
	return r
}

// from sets the present value of a ladder whose key may be inheriting it.
func (r remedy) from(present any) remedy {
	for _, edits := range r {
		edits[0].from = fmt.Sprint(present)
	}
	return r
}

// multiples returns value times each factor, up to most, and then most itself.
func multiples(value, most float64, factors ...float64) (steps []string) {
	for _, factor := range factors {
		if step := value * factor; step > 0 && step < most {
			steps = append(steps, strconv.FormatFloat(step, 'f', -1, 32))
		}
	}
	return append(steps, strconv.FormatFloat(most, 'f', -1, 32))
}

// summary names edits by the last part of their keys: "user-limit-factor 4 (now 1)".
func summary(edits []edit) string {
	var parts []string
	for _, e := range edits {
		parts = append(parts, fmt.Sprintf("%s %s (now %s)", shortKey(e.key), e.to, e.from))
	}
	return strings.Join(parts, " and ")
}

// shortKey drops what Hadoop's long keys have in common, but keeps enough to tell them apart.
func shortKey(key string) string {
	parts := strings.Split(key, ".")
	switch last := parts[len(parts)-1]; {
	case !strings.HasPrefix(key, "yarn.") && !strings.HasPrefix(key, "fair."):
		return key
	case strings.HasPrefix(last, "enable") || last == "preemption":
		return parts[len(parts)-2] + "." + last
	default:
		return last
	}
}
