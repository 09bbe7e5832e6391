// Package scenario is the schema of scenario files, with the flags that override it and its variants and
// sweeps. It reads no file that a scenario names, and runs nothing.
//
// The zero value of every field stands for its default. docs/scenarios.md lists them.
package scenario

import (
	"maps"

	"allocbench/allocator"
	"allocbench/internal/input"
)

// Format is the version of the scenario files that this build reads and writes.
const Format = 1

// Scenario is a scenario file. Its methods never change a list or map in place, so a plain copy of
// the struct can be overridden without touching the original.
type Scenario struct {
	Format  int      `yaml:"format"`
	Name    string   `yaml:"name,omitempty"`
	About   string   `yaml:"about,omitempty"`
	Hadoop  string   `yaml:"hadoop,omitempty"` // whose defaults and rules apply
	Targets []string `yaml:"targets,omitempty,flow"`
	Trials  int      `yaml:"trials,omitempty" range:"1,10000"`
	Seed    int64    `yaml:"seed,omitempty" range:"0,9223372036854775807"`

	Config `yaml:",inline"`

	Variants []Variant `yaml:"variants,omitempty"`
	Fitted   []Fitted  `yaml:"fitted,omitempty"`
	Sweep    Sweep     `yaml:"sweep,omitempty"`

	// Custom adds allocators written in Go, under the names by which Allocators lists them.
	Custom map[string]allocator.Factory `yaml:"-"`
	// Policy, if set, is a scheduling policy written in Go, which replaces the one that the settings choose.
	Policy allocator.PolicyFactory `yaml:"-"`
	// Inputs, if set, holds the files that have been read, for all scenarios that share it.
	Inputs *input.Files `yaml:"-"`
	// Unset lists keys that keep their defaults, whatever a file or a load says. Settings may still give them.
	Unset []string `yaml:"-"`

	// A point knows the scenario that it was expanded from, and the first point, each with this one's load.
	unswept, first *Scenario
}

// Config is the part of a scenario that a variant can override.
type Config struct {
	origin `yaml:"-"`

	Allocators []string `yaml:"allocators,omitempty,flow"`
	Deadline   Duration `yaml:"deadline,omitempty"`
	// Window, if set, makes each trial a measurement of steady granting that starts after Warmup.
	Warmup Duration `yaml:"warmup,omitempty"`
	Window Duration `yaml:"window,omitempty"`

	Nodes    []NodeGroup `yaml:"nodes,omitempty"`
	Conf     []string    `yaml:"conf,omitempty"`
	Snapshot string      `yaml:"snapshot,omitempty"`
	Busy     Share       `yaml:"busy,omitempty"`
	Settings Settings    `yaml:"settings,omitempty"`

	// SizeLoad and SizedFor decide which cluster a made-up load is a share of.
	SizeLoad SizeLoad `yaml:"size-load,omitempty"`
	SizedFor Baseline `yaml:"sized-for,omitempty"`
	// Ignore sets aside settings that are not modelled, by their keys.
	Ignore []string `yaml:"ignore,omitempty"`

	Residents []Resident `yaml:"residents,omitempty"`
	Select    Select     `yaml:"select,omitempty"`

	// Containers gives one cell for each count. Applications without a count of their own take it.
	Containers []int    `yaml:"containers,omitempty,flow" range:"1,10000000"`
	Apps       []App    `yaml:"apps,omitempty"`
	Trace      *Trace   `yaml:"trace,omitempty"`
	History    *History `yaml:"history,omitempty"`
	Events     []Event  `yaml:"events,omitempty"`
}

// Variant is the scenario with some parts replaced. Its settings are added to the scenario's.
type Variant struct {
	Name      string `yaml:"name"`
	About     string `yaml:"about,omitempty"`
	Config    `yaml:",inline"`
	Published []Published `yaml:"published,omitempty"`
}

// Published is somebody else's measurement of one cell. It is shown beside the result, and has no
// part in producing it.
type Published struct {
	origin     `yaml:"-"`
	Allocator  string   `yaml:"allocator"`
	Containers int      `yaml:"containers,omitempty" range:"1,10000000"`
	Runtime    Duration `yaml:"runtime"`
	Stdev      Duration `yaml:"stdev,omitempty"`
	Run        string   `yaml:"run,omitempty"` // tells repeated measurements apart
}

// Fitted names settings whose values were fitted to published figures, and the variants that share
// one set of those values.
type Fitted struct {
	origin   `yaml:"-"`
	Name     string   `yaml:"name,omitempty"`
	Variants []string `yaml:"variants,omitempty,flow"`
	Settings []string `yaml:"settings,omitempty"`
}

// NodeGroup is a number of equal nodes.
type NodeGroup struct {
	origin    `yaml:"-"`
	Count     int              `yaml:"count,omitempty" range:"1,100000"`
	Memory    Memory           `yaml:"memory,omitempty"`
	VCores    int64            `yaml:"vcores,omitempty" range:"1,100000"`
	Resources map[string]int64 `yaml:"resources,omitempty"`
	Rack      string           `yaml:"rack,omitempty"`
	Label     string           `yaml:"label,omitempty"`
}

// App is a number of equal applications.
type App struct {
	origin `yaml:"-"`
	Name   string `yaml:"name,omitempty"`
	Count  int    `yaml:"count,omitempty" range:"1,10000"`
	Driver string `yaml:"driver,omitempty"`
	// The applications take the queues in turn. The users change with each round of the queues.
	Queue    Names    `yaml:"queue,omitempty,flow"`
	User     Names    `yaml:"user,omitempty,flow"`
	Groups   []string `yaml:"groups,omitempty,flow"`
	Priority int32    `yaml:"priority,omitempty" range:"-2147483648,2147483647"`
	Submit   Duration `yaml:"submit,omitempty"`
	Every    Duration `yaml:"every,omitempty"` // from one submission to the next

	Containers *int             `yaml:"containers,omitempty" range:"0,10000000"`
	Memory     Memory           `yaml:"memory,omitempty"`
	VCores     int64            `yaml:"vcores,omitempty" range:"1,100000"`
	Resources  map[string]int64 `yaml:"resources,omitempty"`
	Label      string           `yaml:"label,omitempty"`
	Prefer     []int            `yaml:"prefer,omitempty,flow"` // nodes, numbered from 0
	Strict     bool             `yaml:"strict,omitempty"`
	Master     *Master          `yaml:"master,omitempty"`
	Sleep      *Duration        `yaml:"sleep,omitempty"`
	Background bool             `yaml:"background,omitempty"`

	Settings Settings `yaml:"settings,omitempty"` // Spark's, for these applications alone
	Jobs     []Job    `yaml:"jobs,omitempty"`
	// Fill is the share of the cluster that these churn applications keep filled between them.
	Fill Share `yaml:"fill,omitempty"`
}

// Master is the container of a managed application master.
type Master struct {
	Memory Memory   `yaml:"memory,omitempty"`
	VCores int64    `yaml:"vcores,omitempty" range:"1,100000"`
	Start  Duration `yaml:"start,omitempty"` // from its launch until it asks for containers
}

// Job is a Spark job of tasks that sleep.
type Job struct {
	origin    `yaml:"-"`
	Name      string   `yaml:"name,omitempty"`
	At        Duration `yaml:"at,omitempty"` // from when Spark starts work
	Tasks     int      `yaml:"tasks,omitempty" range:"1,10000000"`
	TaskTime  Duration `yaml:"task-time"`
	Pool      string   `yaml:"pool,omitempty"`
	DataFrame bool     `yaml:"dataframe,omitempty"`
}

// Event is something done to the cluster at a set time.
type Event struct {
	origin `yaml:"-"`
	At     Duration   `yaml:"at"`
	Do     string     `yaml:"do"`
	App    string     `yaml:"app,omitempty"`
	Count  int        `yaml:"count,omitempty" range:"1,10000000"`
	Node   *int       `yaml:"node,omitempty"`
	For    Duration   `yaml:"for,omitempty"`
	Nodes  *NodeGroup `yaml:"nodes,omitempty"`
}

// origin remembers the line or flag that each field came from, for error messages.
type origin struct{ places map[string]input.Place }

// SetPlace records where a field came from. The empty key stands for the whole.
func (o *origin) SetPlace(key string, place input.Place) {
	places := make(map[string]input.Place, len(o.places)+1)
	maps.Copy(places, o.places)
	places[key] = place
	o.places = places
}

// PlaceOf returns the place of the first of these fields that was given, or else of the whole.
func (o origin) PlaceOf(keys ...string) input.Place {
	for _, key := range keys {
		if place, ok := o.places[key]; ok {
			return place
		}
	}
	return o.places[""]
}
