package yarnconf

import (
	"strconv"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Warning is a setting that does not do what its writer may think.
type Warning struct {
	Key     string
	Place   input.Place
	Message string // follows the key: "has no effect: ..."
}

func (w Warning) String() string { return w.Place.Label(w.Key + " " + w.Message) }

// Unmodelled lists the settings, other than at their defaults, that Hadoop or Spark acts on and benchrun does not.
func Unmodelled(v *settings.Values) []Warning {
	var warnings []Warning
	for _, entry := range v.Entries() {
		d, _, _ := settings.Lookup(entry.Key)
		if !d.Modelled && d.ExistsIn(v.Version()) && !isDefault(v, d, entry) && !OfOtherScheduler(v, d) {
			warnings = append(warnings, Warning{entry.Key, entry.Place, "is not modelled; the results leave out its effect"})
		}
	}
	return warnings
}

func isDefault(v *settings.Values, d settings.Declaration, entry settings.Entry) bool {
	value, fallback := strings.TrimSpace(entry.Value), d.Default(v.Version())
	number, err := strconv.ParseFloat(value, 64)
	usual, usualErr := strconv.ParseFloat(fallback, 64)
	return strings.EqualFold(value, fallback) || err == nil && usualErr == nil && number == usual
}
