// Package drivers lists the kinds of application master, and chooses between them.
package drivers

import (
	"slices"
	"strings"

	"allocbench/internal/driver"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/workloads/churn"
	"allocbench/workloads/mapreduce"
	"allocbench/workloads/plain"
	"allocbench/workloads/spark"
)

// all starts with the default.
var all = []driver.Driver{plain.Driver{}, spark.Driver{}, mapreduce.Driver{}, churn.Driver{}}

// Names lists the drivers that pass a test, or all given nil.
func Names(test func(driver.Traits) bool) (names []string) {
	for _, d := range all {
		if test == nil || test(d.Traits()) {
			names = append(names, d.Traits().Name)
		}
	}
	return names
}

// Named returns a driver whose name came from this package.
func Named(name string) driver.Driver { return all[slices.Index(Names(nil), name)] }

// Reading lists the drivers whose own key this is.
func Reading(key string) []string {
	return Names(func(t driver.Traits) bool { return t.Reads(key) })
}

// For returns a group's driver: the one that it names, or else the one that its settings or jobs call for.
func For(group *scenario.App, common *settings.Values) (driver.Driver, error) {
	if group.Driver != "" {
		name, err := scenario.Choose("driver", group.Driver, Names(nil)...)
		if err != nil {
			return nil, group.PlaceOf("driver").Errorf("%w", err)
		}
		return Named(name), nil
	}
	for _, calls := range []func(driver.Traits) bool{
		func(t driver.Traits) bool {
			return slices.ContainsFunc(group.Settings, func(e settings.Entry) bool { return t.Reads(e.Key) })
		},
		func(t driver.Traits) bool { return t.Jobs && len(group.Jobs) > 0 },
		func(t driver.Traits) bool {
			return group.Master == nil && slices.ContainsFunc(common.Chosen(), func(e settings.Entry) bool {
				return t.Reads(e.Key) && (!t.Bundled || strings.HasPrefix(e.Key, "benchrun."))
			})
		},
	} {
		if called := Names(calls); len(called) > 0 {
			return Named(called[0]), nil
		}
	}
	return all[0], nil
}
