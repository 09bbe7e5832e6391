package settings

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/releases"
)

// Key is the typed handle of one declared setting. Its chained methods refine the declaration and
// are for package initialisation only.
type Key[T any] struct {
	declaration *Declaration
	parse       func(string) (T, error)
	format      func(T) string
	fallback    T
	earlier     []earlierDefault[T] // oldest first
	keepSpaces  bool
	reformat    bool
}

type earlierDefault[T any] struct {
	until Version
	value T
}

// Custom declares a setting with a parser of its own. The parser gets the value without
// surrounding spaces, and its error follows the key and value: "must be a number such as 3".
// The default is shown with fmt.Sprint unless [Key.Format] says otherwise.
func Custom[T any](file File, pattern, typeName string, fallback T, help string, parse func(string) (T, error)) *Key[T] {
	k := &Key[T]{parse: parse, fallback: fallback, format: func(value T) string { return fmt.Sprint(value) }}
	k.declaration = &Declaration{
		Pattern: pattern, Type: typeName, Help: help, File: file, Modelled: true,
		Since:       releases.Line(2, 6),
		defaultText: func(version Version) string { return k.format(k.Default(version)) },
		read:        k.read,
	}
	register(k.declaration)
	return k
}

func (k *Key[T]) read(text string) (any, string, error) {
	if !k.keepSpaces {
		text = strings.TrimSpace(text)
	}
	value, err := k.parse(text)
	if err == nil && k.reformat {
		text = k.format(value)
	}
	return value, text, err
}

// Since says that releases before major.minor ignore the key.
func (k *Key[T]) Since(major, minor int) *Key[T] {
	k.declaration.Since = releases.Line(major, minor)
	return k
}

// Before gives the default of releases before major.minor. Call it for the oldest first.
func (k *Key[T]) Before(major, minor int, value T) *Key[T] {
	k.earlier = append(k.earlier, earlierDefault[T]{releases.Line(major, minor), value})
	return k
}

// Tune gives the values that the tuner tries.
func (k *Key[T]) Tune(candidates ...string) *Key[T] {
	k.declaration.Candidates = candidates
	return k
}

// AtStartup says that changing the key takes a restart of the ResourceManager.
func (k *Key[T]) AtStartup() *Key[T] {
	k.declaration.Startup = true
	return k
}

// Unmodelled says that the key is real but has no effect on benchrun's results.
func (k *Key[T]) Unmodelled() *Key[T] {
	k.declaration.Modelled = false
	return k
}

// Unit names the unit of a bare number.
func (k *Key[T]) Unit(unit string) *Key[T] {
	k.declaration.Unit = unit
	return k
}

// Format says how to write a value so that the key's parser reads it back.
func (k *Key[T]) Format(format func(T) string) *Key[T] {
	k.format = format
	return k
}

// KeepSpaces passes the value to the parser untrimmed: in an ACL a space has meaning.
func (k *Key[T]) KeepSpaces() *Key[T] {
	k.keepSpaces = true
	return k
}

// Check refuses the values for which check returns an error.
func (k *Key[T]) Check(check func(T) error) *Key[T] {
	parse := k.parse
	k.parse = func(text string) (T, error) {
		value, err := parse(text)
		if err != nil {
			return value, err
		}
		return value, check(value)
	}
	return k
}

// Declaration describes the key.
func (k *Key[T]) Declaration() Declaration { return *k.declaration }

// Name returns the key with scope in its placeholders.
func (k *Key[T]) Name(scope ...string) string { return k.declaration.Name(scope...) }

// Default returns the value that a Hadoop version uses when the key is not set.
func (k *Key[T]) Default(version Version) T {
	for _, old := range k.earlier {
		if version.Before(old.until) {
			return old.value
		}
	}
	return k.fallback
}

// stored returns what is set for the key, or nil if nothing is or v's Hadoop version would not read it.
func (k *Key[T]) stored(v *Values, scope []string) *stored {
	var buffer [192]byte
	s := v.set[string(k.declaration.appendName(buffer[:0], scope))]
	if s == nil || s.declaration != k.declaration || !k.declaration.ExistsIn(v.version) {
		return nil
	}
	return s
}

// Get returns the value that is set, or else the default. Callers must not modify a list or map.
func (k *Key[T]) Get(v *Values, scope ...string) T {
	if s := k.stored(v, scope); s != nil {
		return s.parsed.(T)
	}
	return k.Default(v.version)
}

// GetOr returns the value that is set, or else inherited.
func (k *Key[T]) GetOr(v *Values, inherited T, scope ...string) T {
	if s := k.stored(v, scope); s != nil {
		return s.parsed.(T)
	}
	return inherited
}

// IsSet reports whether the key is set, and v's Hadoop version reads it.
func (k *Key[T]) IsSet(v *Values, scope ...string) bool { return k.stored(v, scope) != nil }

// Place returns where the key was set; it is empty if the default applies.
func (k *Key[T]) Place(v *Values, scope ...string) input.Place {
	if s := k.stored(v, scope); s != nil {
		return s.Place
	}
	return input.Place{}
}

// Scopes returns, sorted, every scope for which the key is set. It reads all of v: call it once,
// not once for each queue.
func (k *Key[T]) Scopes(v *Values) [][]string {
	var scopes [][]string
	for _, s := range v.set {
		if s.declaration == k.declaration && k.declaration.ExistsIn(v.version) {
			scopes = append(scopes, s.scope)
		}
	}
	slices.SortFunc(scopes, slices.Compare)
	return scopes
}
