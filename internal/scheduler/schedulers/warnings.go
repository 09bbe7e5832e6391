package schedulers

import (
	"cmp"
	"slices"

	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
)

// Ignored lists, by key, the settings that Hadoop accepts and then ignores. Where one cause covers many
// keys, only the first is listed.
func Ignored(v *settings.Values) []settings.Warning {
	inUse := Of(v)
	warnings, reported := inUse.Ignored(v), map[scheduler.Scheduler]bool{}
	for _, entry := range v.Entries() {
		d, _, _ := settings.Lookup(entry.Key)
		switch s := owner(v, d); {
		case s != inUse && !reported[s]:
			reported[s] = true
			warnings = append(warnings, entry.Warnf(
				"has no effect: the scheduler is the %s, so this and the other %s keys are not read", inUse.Facts().Title, s.Facts().Title))
		case s == inUse && !d.ExistsIn(v.Version()):
			warnings = append(warnings, entry.Warnf("has no effect: Hadoop %s does not have it; it came in %s", v.Version(), d.Since))
		}
	}
	slices.SortFunc(warnings, func(a, b settings.Warning) int { return cmp.Compare(a.Key, b.Key) })
	return warnings
}

// Unmodelled lists the settings, other than at their defaults, that Hadoop or Spark acts on and benchrun does not.
func Unmodelled(v *settings.Values) []settings.Entry {
	return slices.DeleteFunc(v.Entries(), func(entry settings.Entry) bool {
		d, _, _ := settings.Lookup(entry.Key)
		return d.Modelled || !d.ExistsIn(v.Version()) || d.IsDefault(entry.Value, v.Version()) || !Reads(v, d)
	})
}
