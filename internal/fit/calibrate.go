package fit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/eventlog"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/workloads/spark"
)

const replayTrials = 20

// Calibration is the fit of the start-up constants to event logs. Errors are in seconds.
type Calibration struct {
	Logs      []*Observed `json:"logs"`
	Constants []Value     `json:"constants"`
	Nodes     int         `json:"nodes,omitempty"`
	Allocator string      `json:"allocator,omitempty"` // that the logs are taken to have run under
	Times     int         `json:"times_fitted"`
	Error     *Errors     `json:"error_s,omitempty"`
	HeldOut   *Errors     `json:"held_out_error_s,omitempty"`
	Notes     []string    `json:"notes,omitempty"`

	// Scenario has the constants, and the logs' Spark settings. It is nil if no log ran on YARN.
	Scenario *scenario.Scenario `json:"-"`
}

// calibration is the work towards a Calibration.
type calibration struct {
	*Calibration
	base     scenario.Scenario // the cluster
	startups []*startup        // of the logs that ran on YARN
	hosts    int               // machines that the nodes run on
	cells    map[string]*runner.Cell
	replays  map[replayKey]replay
}

type replayKey struct {
	cell      *runner.Cell
	allocator string
}

// Calibrate fits the Spark driver's start-up constants to logs. base holds what the user knows of
// the cluster; a constant that it sets is kept.
func Calibrate(ctx context.Context, base *scenario.Scenario, logs []*eventlog.Log) (*Calibration, error) {
	c := &calibration{Calibration: &Calibration{}, base: *base, cells: map[string]*runner.Cell{}, replays: map[replayKey]replay{}}
	for _, log := range logs {
		s := observe(log)
		if c.Logs = append(c.Logs, s.Observed); log.OnYARN && s.shape.Slots > 0 && s.Target > 0 {
			c.startups = append(c.startups, s)
		}
	}
	if len(c.startups) == 0 {
		return c.Calibration, nil
	}
	c.describeNodes()
	first, err := c.cell(c.startups[0])
	if err != nil {
		return nil, err
	}
	allocators := c.candidates(first)
	if err := c.dropWaiting(ctx, allocators[0]); err != nil {
		return nil, err
	}
	if err := c.fit(ctx, allocators, first.Settings); err != nil {
		return nil, err
	}
	c.Scenario = c.scenario(first)
	if _, err := runner.Prepare(c.Scenario); err != nil { // better now than when the user runs it
		return nil, err
	}
	return c.Calibration, nil
}

// describeNodes fills in what the user left open with the least that the logs show.
func (c *calibration) describeNodes() {
	const roundingRoom = 1024
	nodes := scenario.NodeGroup{}
	if len(c.base.Nodes) > 0 {
		nodes = c.base.Nodes[0]
	}
	if nodes.Count == 0 {
		for _, s := range c.startups {
			nodes.Count = max(nodes.Count, s.log.Hosts(), 1)
		}
		c.Notes = append(c.Notes, fmt.Sprintf("The cluster is taken to have the %s seen in one log. Heartbeat-driven allocation "+
			"is quicker on a larger one: give the real count with --nodes.", doc.Plural(nodes.Count, "node")))
	}
	// Without better knowledge, nodes are large enough that no limit binds.
	need := cluster.Resources{Memory: 128 << 10, VCores: 48}
	for _, s := range c.startups {
		padding := cluster.Resources{Memory: roundingRoom}
		each := int64(max(s.mostOnOneHost(s.Target), (s.Target+nodes.Count-1)/nodes.Count))
		need = need.Max(s.shape.Executor.Add(padding).Times(each).Add(s.shape.Master).Add(padding))
	}
	if len(c.base.Conf) == 0 {
		nodes.Memory, nodes.VCores = cmp.Or(nodes.Memory, scenario.Memory(need.Memory)), cmp.Or(nodes.VCores, need.VCores)
	}
	c.base.Nodes, c.Nodes = []scenario.NodeGroup{nodes}, nodes.Count

	c.hosts = c.Nodes
	key := settings.SparkOneHost.Name()
	given := slices.ContainsFunc(c.base.Settings, func(s scenario.Setting) bool { return s.Key == key })
	if c.Nodes > 1 && !given && slices.ContainsFunc(c.startups, func(s *startup) bool { return s.log.Loopback }) {
		c.hosts, c.base.Settings = 1, c.base.Settings.With(scenario.Setting{Key: key, Value: "true"})
		c.Notes = append(c.Notes, "The executors ran on localhost, so all nodes are taken to share one machine's processor: "+key+" is set.")
	}
}

// sparkSettings returns those of a log's settings that bear on start-up and that the user has not replaced.
func (c *calibration) sparkSettings(s *startup) scenario.Settings {
	return slices.DeleteFunc(s.log.Settings.Entries(), func(e scenario.Setting) bool {
		declared, _, _ := settings.Lookup(e.Key)
		needsQueues := e.Key == settings.SparkQueue.Name() || e.Key == settings.SparkLabel.Name() || e.Key == settings.SparkMasterLabel.Name() ||
			e.Key == settings.SparkPriority.Name()
		aboutWork := strings.HasPrefix(e.Key, "spark.dynamicAllocation.") || e.Key == settings.SparkSchedulerMode.Name() ||
			e.Key == settings.SparkPool.Name() || e.Key == settings.SparkPoolsFile.Name()
		return !declared.Modelled || aboutWork || e.Key == settings.SparkExecutors.Name() || needsQueues && len(c.base.Conf) == 0 ||
			slices.ContainsFunc(c.base.Settings, func(given scenario.Setting) bool { return given.Key == e.Key })
	})
}

// application returns the cluster with a log's application on it.
func (c *calibration) application(s *startup) scenario.Scenario {
	described := c.base
	described.Settings = slices.Concat(described.Settings, c.sparkSettings(s))
	if len(described.Conf) > 0 { // which may turn it on
		described.Settings = described.Settings.With(scenario.Setting{Key: settings.SparkDynamic.Name(), Value: "false"})
	}
	described.Apps = []scenario.App{{Driver: spark.Name}}
	if len(c.base.Apps) > 0 {
		described.Apps[0].Queue, described.Apps[0].User = c.base.Apps[0].Queue, c.base.Apps[0].User
	}
	return described
}

// cell returns the model of a log's start. Logs that are alike share one.
func (c *calibration) cell(s *startup) (*runner.Cell, error) {
	described := c.application(s)
	described.Apps[0].Sleep = new(scenario.Forever)
	described.Containers = []int{max(1, len(s.arrivals))}
	described.Trials = cmp.Or(described.Trials, replayTrials)
	file, err := described.YAML()
	if err != nil || c.cells[string(file)] != nil {
		return c.cells[string(file)], err
	}
	e, err := runner.Prepare(&described)
	if err != nil {
		return nil, err
	}
	c.cells[string(file)] = e.Cells[0]
	return e.Cells[0], nil
}

// timeline returns the model of a cell's start under an allocator, with some constants changed.
func (c *calibration) timeline(ctx context.Context, cell *runner.Cell, allocator string, changes ...scenario.Setting) (timeline, error) {
	key := replayKey{cell, allocator}
	if c.replays[key] == nil {
		r, err := newReplay(ctx, *cell, allocator)
		if err != nil {
			return timeline{}, err
		}
		c.replays[key] = r
	}
	changed, err := cell.With(changes...)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return timeline{}, err
	}
	return c.replays[key].timeline(changed.Settings), nil
}

// candidates returns the allocators that the logs may have run under, the slower first.
func (c *calibration) candidates(cell *runner.Cell) []string {
	switch {
	case len(c.base.Allocators) == 1:
		return []string{cell.Allocator}
	case cell.AsyncKey().IsSet(cell.Settings):
		return []string{cell.PresentAllocator()}
	}
	return []string{record.Sync, record.Async}
}

func (c *calibration) dropWaiting(ctx context.Context, allocator string) error {
	dropSlowPhases(c.startups, c.hosts)
	for _, s := range c.startups {
		cell, err := c.cell(s)
		if err != nil {
			return err
		}
		gap := longestGap(cell.Settings)
		if s.dropAfterGap(gap); len(s.arrivals) > 1 {
			slowest, err := c.timeline(ctx, cell, allocator, scenario.Setting{Key: settings.SparkExecutorLaunch.Name(), Value: slowestLaunch.String()})
			if err != nil {
				return err
			}
			s.dropTrickle(slowest.arrivals, gap)
		}
		s.Fitted = len(s.arrivals)
	}
	return nil
}

// scenario asks what either allocator would do for applications like the logs' largest.
func (c *calibration) scenario(cell *runner.Cell) *scenario.Scenario {
	described := c.application(slices.MaxFunc(c.startups, func(a, b *startup) int { return cmp.Compare(a.Target, b.Target) }))
	described.Name, described.Allocators = "calibrated", nil
	var fitted []string
	for _, v := range c.Constants {
		if v.Determined {
			described.Settings = described.Settings.With(scenario.Setting{Key: v.Key, Value: v.text()})
			fitted = append(fitted, v.Key)
		}
	}
	described.About = fmt.Sprintf("From %s. Fitted: %s. The other start-up constants are not measured.",
		doc.Plural(len(c.startups), "Spark event log"), cmp.Or(strings.Join(fitted, ", "), "nothing"))
	if c.Allocator == record.Async && cell.PresentAllocator() != record.Async {
		described.Settings = described.Settings.With(scenario.Setting{Key: cell.AsyncKey().Name(), Value: "true"})
	}
	const mostSizes = 6
	var sizes []int
	for _, s := range c.startups {
		sizes = append(sizes, s.Target)
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	for i, kept := 0, min(len(sizes), mostSizes); i < kept; i++ {
		described.Containers = append(described.Containers, sizes[i*(len(sizes)-1)/max(1, kept-1)])
	}
	// Spark starts work before all its executors have come. This keeps it there until they have.
	rounds := time.Duration(slices.Max(sizes)/c.Nodes + 1)
	described.Apps[0].Sleep = new(scenario.Duration(rounds*settings.HeartbeatInterval.Get(cell.Settings) + longestGap(cell.Settings)))
	return &described
}
