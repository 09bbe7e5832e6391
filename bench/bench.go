// Package bench runs scenarios. A [Scenario] describes a cluster, its load and what to vary.
// [Scenario.Prepare] checks it and expands it into cells, one for each configuration, and [RunCells] runs
// their trials. [Run] does both.
package bench

import (
	"context"

	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/results"
)

// Scenario has the keys of a scenario file as its fields, and the zero value of each stands for its
// default. docs/scenarios.md lists them. Custom and Policy add allocators and a policy written in Go.
type Scenario scenario.Scenario

// The parts of a scenario.
type (
	Config     = scenario.Config
	Variant    = scenario.Variant
	Published  = scenario.Published
	Fitted     = scenario.Fitted
	NodeGroup  = scenario.NodeGroup
	App        = scenario.App
	Master     = scenario.Master
	Job        = scenario.Job
	Event      = scenario.Event
	Resident   = scenario.Resident
	Containers = scenario.Containers
	Trace      = scenario.Trace
	Mix        = scenario.Mix
	MixSize    = scenario.MixSize
	Sweep      = scenario.Sweep
	Axis       = scenario.Axis
	Setting    = scenario.Setting
	Settings   = scenario.Settings
	Names      = scenario.Names
	Memory     = scenario.Memory // in MB
	Duration   = scenario.Duration
	Share      = scenario.Share // 0.85 for 85%
)

// Forever is the Duration that never ends.
const Forever = scenario.Forever

type (
	// Experiment is a scenario that has been checked and expanded into its Cells.
	Experiment = runner.Experiment
	// Cell is one configuration, ready to run. Its With method changes settings.
	Cell = runner.Cell
	// Options says how to report progress, and has no bearing on the results. The zero value runs in silence.
	Options = runner.Options
)

// Load reads the built-in scenario of this name, or else the file at this path.
func Load(nameOrPath string) (*Scenario, error) {
	s, err := scenario.Load(nameOrPath)
	return (*Scenario)(s), err
}

// Parse reads a scenario. Errors name path, and the files that it refers to are found beside path.
func Parse(path string, data []byte) (*Scenario, error) {
	s, err := scenario.Parse(path, data)
	return (*Scenario)(s), err
}

// Default returns the scenario that runs when none is named.
func Default() *Scenario { return (*Scenario)(scenario.Default()) }

// Set changes the scenario and all its variants, as a flag does. The key is the name of a flag, such
// as nodes or containers, or else a setting, such as spark.executor.memory.
func (s *Scenario) Set(key, value string) error { return (*scenario.Scenario)(s).Set(key, value) }

// Prepare reads the files that the scenario names, and finds all that is wrong with it before any trial runs.
func (s *Scenario) Prepare() (*Experiment, error) { return runner.Prepare((*scenario.Scenario)(s)) }

// Run runs a scenario. If it is interrupted or a target fails, it returns the error together with
// the trials that finished, in a run marked as partial.
func Run(ctx context.Context, s *Scenario, options Options) (*results.Run, error) {
	experiment, err := s.Prepare()
	if err != nil {
		return nil, err
	}
	return experiment.Run(ctx, options)
}

// RunCells runs the trials of prepared cells, and returns a record for each cell, in order. With an
// error, the records hold the trials that finished.
func RunCells(ctx context.Context, cells []*Cell, options Options) ([]results.Cell, error) {
	return runner.RunCells(ctx, cells, options)
}
