package bench

import (
	"slices"
	"strings"

	"allocbench/internal/settings"
	"allocbench/results"
)

// Reads reports whether the cell's Hadoop version, scheduler and drivers read a setting.
func (c *Cell) Reads(d settings.Declaration) bool {
	switch {
	case !d.Modelled || !d.ExistsIn(c.Settings.Version()):
		return false
	case isSparkSetting(Setting{Key: d.Pattern}):
		return slices.ContainsFunc(c.apps, func(a application) bool { return a.driver == Spark })
	case d.File == settings.CapacityScheduler || strings.HasPrefix(d.Pattern, settings.PreemptionPrefix):
		// Our own allocator has workers under either policy.
		return !c.IsFair() || c.Target == results.Live && d.Pattern == settings.AsyncThreads.Name()
	case strings.HasPrefix(d.Pattern, settings.FairPrefix) || d.File == settings.FairAllocations:
		return c.IsFair()
	}
	return true
}

// Tunable returns the settings that declare values for the tuner, and that the cell reads. Spark's
// are left out unless a measured application runs it.
func (c *Cell) Tunable() []settings.Declaration {
	measuresSpark := slices.ContainsFunc(c.apps, func(a application) bool { return a.driver == Spark && !a.Background })
	return slices.DeleteFunc(settings.All(), func(d settings.Declaration) bool {
		return len(d.Candidates) == 0 || d.Scoped() || !c.Reads(d) || d.File == settings.SparkDefaults && !measuresSpark
	})
}
