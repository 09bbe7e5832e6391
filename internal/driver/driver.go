// Package driver says what a kind of application master supplies to a run. Package drivers lists the kinds.
package driver

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/reason"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Driver is a kind of application master: its settings, its sizes and its state machine.
type Driver interface {
	Traits() Traits
	// Check refuses a group that this driver cannot run in a scenario.
	Check(group *scenario.App, in *scenario.Scenario, v *settings.Values) error
	// NeedsCount reports whether only the scenario can say how many containers a group asks for.
	NeedsCount(group *scenario.App, v *settings.Values) bool
	// Resolve works out what a group's applications ask for.
	Resolve(Group) (Shape, error)
	reason.Explainer
}

// Traits are the facts about a driver that others act on.
type Traits struct {
	Name string
	// Prefixes start the keys that only this driver reads. Setting one chooses the driver.
	Prefixes []string
	// Bundled says that clusters come with those keys set, so only benchrun's, or a group's own, choose it.
	Bundled bool
	// Jobs says that it takes jobs, and settings for one group alone.
	Jobs bool
	// Fills says that it holds a share of the cluster instead of a count of containers.
	Fills bool
	// StartsEarly says that it starts work, and so can end, before all its containers have come.
	StartsEarly bool
}

// Reads reports whether a key is one of the driver's own.
func (t Traits) Reads(key string) bool {
	return slices.ContainsFunc(t.Prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// Group is applications that differ only in name, user, queue and time of submission.
type Group struct {
	scenario.App
	Spec     workloads.Spec   // of any one of them; a size or count of zero is the driver's to choose
	Settings *settings.Values // as they see them
	Nodes    []cluster.NodeSpec
	Extras   cluster.Extras
	Warmup   time.Duration
}

// Shape is what each application of a group asks for, before rounding.
type Shape struct {
	reason.Request
	Master cluster.Resources // zero if unmanaged
	Most   int               // task containers at once
	// Unsettled, if not nil, is a setting that was not given and that the answer depends on, with its two ends.
	Unsettled *scenario.Axis
	// New starts one of the applications.
	New func(workloads.Spec, *rand.Rand) (workloads.Application, error)
}

// Jitter draws how much longer or shorter than start a master takes. It is granted on a heartbeat, so
// an exact time would have it ask at the same phase in every trial, and a guessed one would bias its wait.
func Jitter(start *settings.Key[time.Duration], v *settings.Values, random *rand.Rand) time.Duration {
	spread := min(settings.HeartbeatInterval.Get(v), 2*start.Get(v))
	return time.Duration((random.Float64() - 0.5) * float64(spread))
}

// Container returns a container of 1 GB and one vcore, where it has no size of its own.
func Container(size cluster.Resources) cluster.Resources {
	size.Memory, size.VCores = cmp.Or(size.Memory, 1024), cmp.Or(size.VCores, 1)
	return size
}
