package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"allocbench/internal/input"
	"allocbench/internal/releases"
)

// Entry is one setting as the user gave it.
type Entry struct {
	Key   string      `json:"key"`
	Value string      `json:"value"`
	Place input.Place `json:"place,omitzero"`
}

// stored is never changed once it is in a map, so clones share it.
type stored struct {
	Entry
	declaration *Declaration
	scope       []string
	parsed      any
}

// Values holds the settings that were given, over the defaults of one Hadoop version.
// Any number of goroutines may read it while none calls Set or Unset.
type Values struct {
	version Version
	set     map[string]*stored
	pinned  map[string]*stored // during [Values.Underlay], what was set before it
	derived sync.Map
}

// New returns values with nothing set.
func New(version Version) *Values {
	return &Values{version: cmp.Or(version, releases.Default), set: map[string]*stored{}}
}

// Clone returns a copy that can be changed without changing v.
func (v *Values) Clone() *Values { return &Values{version: v.version, set: maps.Clone(v.set)} }

// Version returns the Hadoop version whose defaults apply.
func (v *Values) Version() Version { return v.version }

// Set gives key a value, replacing any that it had. Its errors are [input.Error]s at the given place.
func (v *Values) Set(key, value string, at input.Place) error {
	if key = strings.TrimSpace(key); v.pinned[key] != nil {
		return nil
	}
	d, scope := find(key)
	if d == nil {
		if strings.ContainsAny(key, " \t=:") {
			return at.Errorf("unknown setting %s; docs/settings.md lists the known ones", Quote(key))
		}
		if meant := Suggest(key); meant != "" {
			return at.Errorf("unknown setting %.200q; did you mean %s?", key, meant)
		}
		return at.Errorf("unknown setting %.200q; docs/settings.md lists the known ones", key)
	}
	if value = input.WithoutCredentials(value); runOn.MatchString(value) {
		return at.Errorf("%s is %s: another setting follows on the same line; give each a line of its own", key, Quote(value))
	}
	parsed, kept, err := d.read(value)
	if d.inHadoopFile != nil && strings.EqualFold(filepath.Ext(at.File), ".xml") {
		err = cmp.Or(d.inHadoopFile(strings.TrimSpace(value)), err)
	}
	if err != nil {
		return at.Errorf("%s is %s: %w", key, Quote(value), err)
	}
	v.derived.Clear()
	v.set[key] = &stored{Entry{key, kept, at}, d, scope, parsed}
	return nil
}

// Unset returns key to its default.
func (v *Values) Unset(key string) {
	if v.pinned[key] == nil {
		v.derived.Clear()
		delete(v.set, key)
	}
}

// Underlay calls read, and puts what that sets beneath what is set already: until it returns, Set
// and Unset pass over those keys without looking at the value.
func (v *Values) Underlay(read func() error) error {
	v.pinned = maps.Clone(v.set)
	defer func() { v.pinned = nil }()
	return read()
}

// Derive returns what build makes of the values, and remembers it under name until they change. The
// trials of a cell share one result, so none may change it.
func Derive[T any](v *Values, name string, build func() (T, error)) (T, error) {
	once, _ := v.derived.LoadOrStore(name, sync.OnceValues(build))
	return once.(func() (T, error))()
}

// Entry returns what is set for a full key.
func (v *Values) Entry(key string) (Entry, bool) {
	if s := v.set[key]; s != nil {
		return s.Entry, true
	}
	return Entry{}, false
}

// Entries returns everything that is set, sorted by key.
func (v *Values) Entries() []Entry {
	entries := make([]Entry, 0, len(v.set))
	for _, s := range v.set {
		entries = append(entries, s.Entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	return entries
}

// Map returns everything that is set, by key.
func (v *Values) Map() map[string]string {
	values := make(map[string]string, len(v.set))
	for key, s := range v.set {
		values[key] = s.Value
	}
	return values
}

// MarshalJSON writes the version and the settings, without their places, so equal values encode alike.
func (v *Values) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{"version": v.version, "settings": v.Map()})
}

// Filler sets keys that are not set yet, and keeps the first error.
type Filler struct {
	Values *Values
	At     input.Place
	Err    error
}

// Set gives key a value, unless it has one, the value is empty, or the Hadoop version does not read it.
func (f *Filler) Set(key string, value any) {
	if d, _ := find(key); f.Values.set[key] == nil && value != "" && f.Err == nil && (d == nil || d.ExistsIn(f.Values.version)) {
		f.Err = f.Values.Set(key, fmt.Sprint(value), f.At)
	}
}

// Warning is a remark on something that does not do what its writer may think.
type Warning struct {
	Key   string // the setting that has no effect; empty if the remark is on a file or a line
	Place input.Place
	Text  string
}

func (w Warning) String() string { return w.Place.Label(w.Text) }

// Warnf returns a warning whose text follows the entry's key.
func (e Entry) Warnf(format string, args ...any) Warning {
	return Warning{e.Key, e.Place, e.Key + " " + fmt.Sprintf(format, args...)}
}
