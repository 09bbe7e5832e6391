// Package yarnconf forwards to the packages under internal/scheduler, which callers should use.
package yarnconf

import (
	"allocbench/internal/scheduler/capacity"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
)

// Forwarded names.
var (
	Capacity   = capacity.Config
	Unmodelled = schedulers.Unmodelled
	Ignored    = schedulers.Ignored
)

// IsFair reports whether the settings choose the Fair Scheduler.
func IsFair(v *settings.Values) bool { return schedulers.Of(v).Facts().Name == "fair" }

// AsyncKey returns the setting that chooses between the allocators.
func AsyncKey(v *settings.Values) *settings.Key[bool] { return schedulers.Of(v).Facts().AsyncKey }

// OfOtherScheduler reports whether a setting belongs to a scheduler that is not in use.
func OfOtherScheduler(v *settings.Values, d settings.Declaration) bool {
	return !schedulers.Reads(v, d)
}
