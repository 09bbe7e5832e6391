package trace

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"allocbench/allocator/cluster"
)

// fields reads the values of one record, and keeps the first fault. Messages never quote a string
// from the file, which could be a host name.
type fields struct {
	extras cluster.Extras
	fault  error
	offset int      // of the fault, within the record
	notes  []string // what the replay leaves out, each said once
}

// field is one member of an object. Its key is trimmed and in lower case.
type field struct {
	key, spelt string
	gjson.Result
}

const maxNotes = 20

func (f *fields) fail(at gjson.Result, format string, args ...any) {
	if f.fault == nil {
		f.fault, f.offset = fmt.Errorf(format, args...), at.Index
	}
}

func (f *fields) note(text string) {
	if len(f.notes) < maxNotes && !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

func (f *fields) ignore(v field) { f.note(fmt.Sprintf("the unknown key %.60q is ignored", v.spelt)) }

// members yields an object's members, but not those that are null.
func (f *fields) members(object gjson.Result, what string) iter.Seq[field] {
	return func(yield func(field) bool) {
		if !object.IsObject() {
			f.fail(object, "%s must be an object", what)
			return
		}
		object.ForEach(func(key, value gjson.Result) bool {
			spelt := strings.TrimSpace(key.Str)
			return value.Type == gjson.Null || yield(field{strings.ToLower(spelt), spelt, value}) && f.fault == nil
		})
	}
}

func (f *fields) items(v field) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if !v.IsArray() {
			f.fail(v.Result, "%s must be a list", v.spelt)
			return
		}
		v.ForEach(func(_, item gjson.Result) bool { return yield(item) && f.fault == nil })
	}
}

// number reads a whole number, which may be quoted, as Hadoop allows.
func (f *fields) number(v field, least, most int64) int64 {
	text := v.Raw
	if v.Type == gjson.String {
		text = strings.TrimSpace(v.Str)
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil && v.Type == gjson.Number && v.Num == math.Trunc(v.Num) && math.Abs(v.Num) < 1<<53 {
		n, err = int64(v.Num), nil
	}
	if err != nil || n < least || n > most {
		f.fail(v.Result, "%.60s must be a whole number from %d to %d, with no unit", v.spelt, least, most)
		return least
	}
	return n
}

func (f *fields) duration(v field) time.Duration {
	return time.Duration(f.number(v, 0, MaxSpan.Milliseconds())) * time.Millisecond
}

// instant reads milliseconds since the start of the trace or since 1970.
func (f *fields) instant(v field) time.Duration {
	return time.Duration(f.number(v, 0, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
}

// name returns a copy, so that it does not keep the whole record in memory.
func (f *fields) name(v field) string {
	text := strings.TrimSpace(v.String())
	if v.Type != gjson.String && v.Type != gjson.Number || len(text) > maxNameBytes || strings.ContainsFunc(text, unicode.IsControl) {
		f.fail(v.Result, "%s must be one line of text, of at most %d bytes", v.spelt, maxNameBytes)
		return ""
	}
	return strings.Clone(text)
}

// resource sets the resource that YARN knows by this name.
func (f *fields) resource(size *cluster.Resources, name string, v field) {
	switch strings.ToLower(name) {
	case "memory-mb":
		size.Memory = cluster.MB(f.number(v, 1, maxAmount))
	case "vcores":
		size.VCores = f.number(v, 0, maxAmount)
	default:
		amount := f.number(v, 0, maxAmount)
		if amount == 0 {
			return
		}
		extra, err := f.extras.Resources(0, 0, map[string]int64{name: amount})
		if err != nil {
			f.fail(v.Result, "%.60s is not a known key, and %w", v.spelt, err)
		}
		*size = size.Max(extra)
	}
}

// after returns the key as spelt, from past its first separator.
func (v field) after(separator string) string {
	_, rest, _ := strings.Cut(v.spelt, separator)
	return rest
}
