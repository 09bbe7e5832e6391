// Package schedulers registers the schedulers, and answers what depends on all of them.
package schedulers

import (
	"path"
	"slices"
	"strings"

	"allocbench/internal/scheduler"
	"allocbench/internal/scheduler/capacity"
	"allocbench/internal/scheduler/fair"
	"allocbench/internal/settings"
)

// All lists the schedulers, Hadoop's default first.
var All = []scheduler.Scheduler{capacity.Scheduler{}, fair.Scheduler{}}

// Of returns the scheduler that the settings choose.
func Of(v *settings.Values) scheduler.Scheduler { return Named(settings.SchedulerClass.Get(v)) }

// Named returns the scheduler of a Java class, with or without its package, or else the default one.
func Named(class string) scheduler.Scheduler {
	name := class[strings.LastIndexByte(class, '.')+1:]
	return All[max(0, slices.IndexFunc(All, func(s scheduler.Scheduler) bool { return path.Ext(s.Facts().Class)[1:] == name }))]
}

// owner returns the scheduler that a setting belongs to: the one in use, if it is common to all.
func owner(v *settings.Values, d settings.Declaration) scheduler.Scheduler {
	if i := slices.IndexFunc(All, func(s scheduler.Scheduler) bool { return s.Owns(d) }); i >= 0 {
		return All[i]
	}
	return Of(v)
}

// Reads reports whether a setting is read under the scheduler in use, as opposed to being another's.
func Reads(v *settings.Values, d settings.Declaration) bool { return owner(v, d) == Of(v) }

// HasQueues reports whether the settings list queues for any scheduler.
func HasQueues(v *settings.Values) bool {
	return slices.ContainsFunc(All, func(s scheduler.Scheduler) bool { return s.Facts().QueuesKey.IsSet(v, "root") })
}
