package bench

import (
	"cmp"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoopconf"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/snapshot"
	"allocbench/internal/yarnconf"
	"allocbench/results"
	"allocbench/workloads"
)

// Cell is one configuration, checked and ready to run. To run it again on another target or
// allocator, or on other seeds, copy it and change those fields. [Cell.With] changes settings.
type Cell struct {
	Variant    string
	Sweep      []results.Setting
	Containers int // what applications without a count of their own ask for
	Target     results.Target
	Allocator  string
	Published  []results.Published

	Trials int
	Seed   int64

	// Scenario has the cell's variant and sweep point folded in.
	Scenario Scenario
	Settings *settings.Values
	Extras   cluster.Extras
	Nodes    []cluster.NodeSpec

	// Assumption says what other load the cluster is taken to be under.
	Assumption string
	Notes      []string

	apps   []application
	events []sim.Event
	report hadoopconf.Report // on the configuration files
	read   Settings          // what came from configuration files and the snapshot
	files  []string          // that the load was read from; if one changes, nothing is resumed

	// The load that the scenario does not list under apps.
	load     []snapshot.App // already in the cluster, by a snapshot or the scenario's residents
	followed string         // the id of the one among those that is measured, if any
	busy     *snapshot.Busy
	trace    func(seed uint64) (workloads.Source, error)
	span     time.Duration // how long the trace needs, for the default deadline
}

// blankCell returns a cell with the settings that the scenario gives itself, and no file read yet.
func blankCell(s Scenario) (*Cell, error) {
	version, err := settings.ParseVersion(s.Hadoop)
	if err != nil {
		return nil, s.at("hadoop").Errorf("%w", err)
	}
	c := &Cell{Scenario: s, Seed: s.Seed, Settings: settings.New(version)}
	return c, s.Settings.applyTo(c.Settings)
}

// newCell reads all that the cells of one variant and sweep point have in common.
func newCell(s Scenario) (*Cell, error) {
	c, err := blankCell(s)
	if err != nil {
		return nil, err
	}
	for _, step := range []func() error{
		c.checkTimes, c.readConf, c.readTrace, c.buildNodes,
		c.listApps, c.buildEvents, c.addResidents, c.addBusyLoad, c.generateTrace,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.noteIdleSettings()
	isBackground := func(a App) bool { return a.Background }
	if len(c.load) == 0 && c.busy == nil && c.trace == nil && !c.Steady() && !slices.ContainsFunc(s.Apps, isBackground) {
		c.Assumption = cmp.Or(c.Assumption, "The cluster is assumed to be otherwise idle; --busy or --snapshot adds other people's load.")
	}
	return c, nil
}

func (c *Cell) checkTimes() error {
	s := &c.Scenario
	switch {
	case max(s.Deadline, s.Warmup, s.Window) == Forever:
		return s.at("deadline", "window", "warmup").Errorf("deadline, warmup and window cannot be forever: every trial has to end")
	case s.Warmup > 0 && s.Window == 0:
		return s.at("warmup").Errorf("a warmup needs a window to measure after it; add one")
	case s.Deadline > 0 && s.Deadline < s.Warmup+s.Window:
		return s.at("deadline").Errorf("the deadline comes before the window closes at %s; raise it", s.Warmup+s.Window)
	}
	return nil
}

// With returns a copy of the cell with some settings changed, for the measured applications too.
// It reads no file again. Call [Cell.Check] to learn whether the scheduler accepts the result.
func (c *Cell) With(changes ...Setting) (*Cell, error) {
	changed := *c
	changed.Settings = c.Settings.Clone()
	changed.apps = slices.Clone(c.apps)
	for i := range changed.apps {
		if app := &changed.apps[i]; !app.Background {
			for _, change := range changes {
				app.settings = app.settings.Without(change.Key)
			}
		}
	}
	if i := slices.IndexFunc(changes, sizesNodes); i >= 0 {
		return &changed, changes[i].Place.Errorf("%s shapes the nodes, which are already built; vary it with benchrun run --sweep", changes[i].Key)
	}
	return &changed, Settings(changes).applyTo(changed.Settings)
}

// Patient returns the cell with its application kept for ever, if that is a lone Spark application
// without jobs. Otherwise it could end before its last executor came, which then has no time.
func (c *Cell) Patient() *Cell {
	patient := *c
	patient.apps = slices.Clone(c.apps)
	var measured []*application
	for i := range patient.apps {
		if !patient.apps[i].Background {
			measured = append(measured, &patient.apps[i])
		}
	}
	if len(measured) != 1 || measured[0].driver != Spark || len(measured[0].jobs) > 0 {
		return c
	}
	measured[0].Sleep = workloads.Never
	return &patient
}

// Steady reports whether the cell measures a window of steady granting.
func (c *Cell) Steady() bool { return c.Scenario.Window > 0 }

// Traced reports whether the cell replays a trace.
func (c *Cell) Traced() bool { return c.trace != nil }

// ListsMeasuredApps reports whether the scenario lists applications that are timed one by one.
func (c *Cell) ListsMeasuredApps() bool {
	return slices.ContainsFunc(c.apps, func(a application) bool { return !a.Background })
}

// IsFair reports whether the cell runs the Fair Scheduler rather than the Capacity Scheduler.
func (c *Cell) IsFair() bool { return yarnconf.IsFair(c.Settings) }

// AsyncKey returns the setting that chooses between the allocators under the cell's scheduler.
func (c *Cell) AsyncKey() *settings.Key[bool] { return yarnconf.AsyncKey(c.Settings) }

// PresentAllocator returns the allocator that the cell's settings select.
func (c *Cell) PresentAllocator() string {
	if c.AsyncKey().Get(c.Settings) {
		return results.Async
	}
	return results.Sync
}

// record returns the cell's entry in the results, as yet without trials.
func (c *Cell) record() results.Cell {
	return results.Cell{
		Variant: c.Variant, Sweep: c.Sweep, Containers: c.Containers, Target: c.Target, Allocator: c.Allocator,
		Published: c.Published, Today: c.AsyncKey().IsSet(c.Settings) && c.Allocator == c.PresentAllocator(),
	}
}

// DefaultTrials is how many trials the cell gets on its target when the scenario does not say.
func (c *Cell) DefaultTrials() int {
	switch {
	case c.Traced():
		return 1 // one replay holds many applications
	case c.Steady():
		return 3
	case c.Target != results.Model:
		return 5
	}
	return max(5, min(30, 3000/max(1, len(c.apps))))
}
