package yarnconf

import (
	"strings"

	"allocbench/internal/settings"
)

// IsFair reports whether the settings choose the Fair Scheduler.
func IsFair(v *settings.Values) bool {
	return settings.SchedulerClass.Get(v) == settings.FairSchedulerClass
}

// AsyncKey returns the setting that chooses between the allocators under the scheduler in use.
func AsyncKey(v *settings.Values) *settings.Key[bool] {
	if IsFair(v) {
		return settings.FairContinuous
	}
	return settings.AsyncEnable
}

// OfOtherScheduler reports whether a setting belongs to the scheduler that is not in use.
func OfOtherScheduler(v *settings.Values, d settings.Declaration) bool {
	if IsFair(v) {
		return d.File == settings.CapacityScheduler || strings.HasPrefix(d.Pattern, settings.PreemptionPrefix)
	}
	return d.File == settings.FairAllocations || strings.HasPrefix(d.Pattern, settings.FairPrefix)
}
