package bench

import (
	"slices"

	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
	"allocbench/results"
)

// Reads reports whether the cell's Hadoop version, scheduler and drivers read a setting.
func (c *Cell) Reads(d settings.Declaration) bool {
	switch {
	case !d.Modelled || !d.ExistsIn(c.Settings.Version()):
		return false
	case isSparkSetting(Setting{Key: d.Pattern}):
		return slices.ContainsFunc(c.apps, func(a application) bool { return a.driver == Spark })
	case c.Target == results.Live && d.Pattern == settings.AsyncThreads.Name():
		return true // our own allocator has workers under either policy
	}
	return !yarnconf.OfOtherScheduler(c.Settings, d)
}

// Tunable returns the settings that declare values for the tuner, and that the cell reads. Spark's
// are left out unless a measured application runs it.
func (c *Cell) Tunable() []settings.Declaration {
	measuresSpark := slices.ContainsFunc(c.apps, func(a application) bool { return a.driver == Spark && !a.Background })
	return slices.DeleteFunc(settings.All(), func(d settings.Declaration) bool {
		return len(d.Candidates) == 0 || d.Scoped() || !c.Reads(d) || d.File == settings.SparkDefaults && !measuresSpark
	})
}
