package reason

import (
	"fmt"
	"strconv"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Edit is one value that the user would change.
type Edit struct {
	Key      string
	From, To string
	Place    input.Place // of the present value, if it is set
	// Allocator and Heap stand in for a plain setting where they are not zero.
	Allocator string
	Heap      cluster.MB
}

// Remedy is one way to remove a wait: sets of edits, from the mildest to the strongest.
type Remedy [][]Edit

// Change returns the edit that sets a key. Scope fills the key's placeholders.
func Change[T any](sc Scene, key *settings.Key[T], scope []string, to string) Edit {
	e := Edit{Key: key.Name(scope...), From: key.Declaration().Default(sc.Settings.Version()), To: to}
	if entry, set := sc.Settings.Entry(e.Key); set {
		e.From, e.Place = entry.Value, entry.Place
	}
	if e.From == "" {
		e.From = "unset"
	}
	return e
}

// Ladder returns the remedy of setting a key to each value in turn.
func Ladder[T any](sc Scene, key *settings.Key[T], scope []string, steps ...string) (r Remedy) {
	for _, step := range steps {
		r = append(r, []Edit{Change(sc, key, scope, step)})
	}
	return r
}

// From sets the present value of a ladder whose key may be inheriting it.
func (r Remedy) From(present any) Remedy {
	for _, edits := range r {
		edits[0].From = fmt.Sprint(present)
	}
	return r
}

// Multiples returns value times each factor, up to most, and then most itself.
func Multiples(value, most float64, factors ...float64) (steps []string) {
	for _, factor := range factors {
		if step := value * factor; step > 0 && step < most {
			steps = append(steps, strconv.FormatFloat(step, 'f', -1, 32))
		}
	}
	return append(steps, strconv.FormatFloat(most, 'f', -1, 32))
}
