// Package resultstest makes up runs of every shape, for tests of what shows them. The figures follow
// simple formulas and measure nothing.
package resultstest

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/results"
)

// Runs returns a run of each shape, by name.
func Runs() map[string]*results.Run {
	runs := map[string]*results.Run{
		"latency":    Run(sizes(record.Cell{})...),
		"targets":    Run(append(sizes(record.Cell{}), sizes(record.Cell{Target: record.Hadoop, Hadoop: "3.4.1"})...)...),
		"unfinished": unfinished(),
		"published":  published(),
		"sweep":      sweep(1),
		"grid":       sweep(2),
		"contention": Run(contended("stock", true), contended("fixed", false)),
		"steady":     Run(steady(record.Sync, 4e5), steady(record.Async, 2.5e6)),
		"trace":      Run(trace(record.Sync, 3), trace(record.Async, 1)),
		"front":      front(),
	}
	for name, run := range runs {
		run.Name = name
	}
	return runs
}

// Run summarises cells into a run. A cell's target is the model unless it says otherwise.
func Run(cells ...record.Cell) *results.Run {
	for i := range cells {
		if cells[i].Target == "" {
			cells[i].Target = record.Model
		}
		cells[i].Summarize()
	}
	return &results.Run{Format: results.FormatVersion, Name: "example", Command: []string{"benchrun", "run"}, Cells: cells}
}

// App is an application that is granted all it requests, at an even pace, in the given time.
func App(name string, containers int, full float64) record.AppTrial {
	at := func(s float64) *record.Seconds { return new(record.Seconds(s)) }
	app := record.AppTrial{
		Name: name, Queue: "root.default", Requested: containers, Granted: containers, Held: containers, Started: true,
		AskedAt: at(0), FirstGrant: at(full / float64(containers)), FullAllocation: at(full),
		Acquired: at(full + 0.1), Ready: at(full + 0.2), Runtime: at(full + 1.2),
	}
	for i := 1; i <= containers; i++ {
		app.Grants = append(app.Grants, record.Point{At: *at(full * float64(i) / float64(containers)), Value: float64(i)})
	}
	return app
}

// Timed returns cell with a trial, seeded from 0, for each time to full allocation.
func Timed(cell record.Cell, times ...float64) record.Cell {
	for seed, full := range times {
		cell.Trials = append(cell.Trials, record.Trial{
			Seed: uint64(seed), Outcome: record.Done, Elapsed: record.Seconds(full + 1.2),
			Apps: []record.AppTrial{App("app1", max(cell.Containers, 1), full)},
		})
	}
	return cell
}

// Stop leaves an application with only so many containers, held back by the queue's maximum.
func Stop(app *record.AppTrial, granted int) {
	app.Granted, app.Held, app.Grants = granted, granted, app.Grants[:granted]
	app.FullAllocation, app.Acquired, app.Ready = nil, nil, nil
	limit := cluster.Resources{Memory: cluster.MB(granted) << 10, VCores: int64(granted)}
	app.LimitedBy = &record.Wait{
		Cause: cluster.QueueMax, Scope: app.Queue, Used: limit, Limit: limit, Ask: cluster.Resources{Memory: 1024, VCores: 1},
	}
}

func paced(cell record.Cell, slowdown float64) record.Cell {
	perContainer := slowdown / 3
	if cell.Allocator == record.Async {
		perContainer = 0.0015
	}
	random := rand.New(rand.NewPCG(uint64(cell.Containers), uint64(len(cell.Target)+len(cell.Allocator))))
	times := make([]float64, 10)
	for i := range times {
		times[i] = perContainer * (float64(cell.Containers) + 2*random.Float64() - 1)
	}
	return Timed(cell, times...)
}

func sizes(cell record.Cell) []record.Cell {
	var cells []record.Cell
	for _, cell.Containers = range []int{2, 20, 100} {
		for _, cell.Allocator = range []string{record.Sync, record.Async} {
			cells = append(cells, paced(cell, 1))
		}
	}
	return cells
}

func unfinished() *results.Run {
	cells := sizes(record.Cell{})
	cut := &cells[2].Trials[3]
	Stop(&cut.Apps[0], 12)
	cut.Outcome, cut.Apps[0].Runtime, cut.Apps[0].LimitedBy = record.Deadline, nil, nil
	cells[5].Trials = nil
	run := Run(cells...)
	run.Partial, run.Assumption, run.Notes = true, "The cluster is assumed idle.", []string{"Not modelled: some.key."}
	return run
}

func published() *results.Run {
	cells := append(sizes(record.Cell{Variant: "small"}), sizes(record.Cell{Variant: "large"})...)
	for i := range cells {
		cell := &cells[i]
		cell.Published = []record.Published{{Run: "1", Runtime: *cell.Trials[0].Apps[0].Runtime * 1.02}}
		for t := range cell.Trials {
			if cell.Variant == "small" && cell.Containers == 100 {
				Stop(&cell.Trials[t].Apps[0], 71)
			}
		}
	}
	cells[1].Published = append(cells[1].Published, record.Published{Run: "2", Runtime: 1.25})
	return Run(cells...)
}

func sweep(keys int) *results.Run {
	var cells []record.Cell
	for _, interval := range []int{1000, 500, 250}[:2*keys-1] {
		for _, limit := range []int{1, 2, 5, 10} {
			point := []record.Setting{
				{Key: "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", Value: strconv.Itoa(interval)},
				{Key: "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments", Value: strconv.Itoa(limit)},
			}
			for _, allocator := range []string{record.Sync, record.Async} {
				cell := record.Cell{Sweep: point[2-keys:], Containers: 100, Allocator: allocator}
				cells = append(cells, paced(cell, float64(interval)/1000/float64(limit)))
			}
		}
	}
	return Run(cells...)
}

func points(timesAndValues ...float64) []record.Point {
	var series []record.Point
	for i := 0; i < len(timesAndValues); i += 2 {
		series = append(series, record.Point{At: record.Seconds(timesAndValues[i]), Value: timesAndValues[i+1]})
	}
	return series
}

func contended(variant string, livelock bool) record.Cell {
	low, high := App("low", 20, 7), App("high", 50, 90)
	low.Held, low.Killed, low.Runtime, high.Runtime, high.Queue = 3, 17, nil, nil, "root.high"
	Stop(&high, 17)
	high.Wanted, high.Running = points(0, 2, 5, 10, 10, 50), points(5, 2, 20, 10, 30, 17)
	high.Notes = []string{"spark.scheduler.pool had no effect."}
	high.Jobs = []record.JobTrial{
		{Name: "load", Pool: "default", Tasks: 100, Reruns: 2, FirstTask: new(record.Seconds(5)), Completed: new(record.Seconds(60))},
		{Name: "query", Pool: "urgent", Tasks: 4},
	}
	trial := record.Trial{
		Outcome: record.Settled, Elapsed: 120, Apps: []record.AppTrial{low, high},
		Contention: &record.Contention{Killed: 17, WorkLost: 1020, ToFairShare: new(record.Seconds(75)), Fairness: 0.97},
		Usage: &record.Usage{Cluster: points(0, 0, 7, 0.9, 60, 0.5, 62, 0.9), Queues: []record.QueueUsage{
			{Queue: low.Queue, Used: points(0, 0, 7, 0.9, 60, 0.5, 75, 0.15), Share: points(0, 1, 10, 0.1), Kills: []record.Seconds{60, 75}},
			{Queue: high.Queue, Used: points(0, 0, 62, 0.4, 77, 0.75), Share: points(0, 0, 10, 0.9)},
		}},
	}
	if livelock {
		trial.Outcome, trial.Contention.ToFairShare, trial.Contention.Starved = record.Livelock, nil, []string{"low"}
		trial.Contention.Cycle = &record.Cycle{Period: 15, Kills: 2, Steps: []string{"high loses 2", "high gets 2 back"}}
	}
	return record.Cell{Variant: variant, Allocator: record.Sync, Today: true, Trials: []record.Trial{trial, trial}}
}

func steady(allocator string, rate float64) record.Cell {
	cell := record.Cell{Target: record.Live, Allocator: allocator}
	for i, noise := range []float64{0.98, 1, 1.02} {
		cell.Trials = append(cell.Trials, record.Trial{Seed: uint64(i), Outcome: record.Done, Elapsed: 1, Steady: &record.Steady{
			Window: 1, GrantsPerSecond: rate * noise, Fill: 0.95, RetriesPerGrant: 0.02,
			Latency: record.Quantiles{N: 1000, Mean: 4e-5, P50: 3e-5, P95: 2e-4, P99: 1.5e-3},
		}})
	}
	return cell
}

func trace(allocator string, wait record.Seconds) record.Cell {
	cell := record.Cell{Allocator: allocator}
	for seed := range 3 {
		trial := record.Trial{
			Seed: uint64(seed), Outcome: record.Done, Elapsed: 86400,
			Usage: &record.Usage{Cluster: points(0, 0.1, 3600*float64(wait), 0.8, 40000, 0.95, 80000, 0.3)},
		}
		for q := range 3 {
			w := wait*record.Seconds(q+1) + record.Seconds(seed)/100
			trial.Usage.Queues = append(trial.Usage.Queues, record.QueueUsage{
				Queue: fmt.Sprintf("root.q%d", q), Used: points(0, 0, 3600*float64(w), 0.3), Share: points(0, 0.33),
			})
			waits := record.Quantiles{N: 1000, Mean: w, P50: w / 2, P95: 4 * w, P99: 9 * w}
			trial.Queues = append(trial.Queues, record.QueueTrial{
				Queue: fmt.Sprintf("root.q%d", q), Apps: 10, Unfinished: q / 2, Containers: 1000, Wait: waits, AppWait: waits,
			})
		}
		cell.Trials = append(cell.Trials, trial)
	}
	return cell
}

func front() *results.Run {
	run := Run()
	table := doc.NewTable("setting", "saves")
	table.Row("threads", "3.20 s")
	run.Finding, run.SectionsOnly = "Use two threads.", true
	run.Sections = []doc.Section{doc.NewSection("Advice", doc.Text("Paste this."), doc.Code("<name>threads</name>"), table.Block())}
	run.Front = &record.Front{Target: record.Model, XLabel: "load (cores)", YLabel: "p95 of acquired (s)", Points: []record.FrontPoint{
		{X: 0.001, Y: 33, Optimal: true, Label: "present"}, {X: 0.02, Y: 0.4, Optimal: true, Label: "recommended"},
		{X: 0.9, Y: 0.2, Optimal: true}, {X: 0.1, Y: 3}, {X: 0.5, Y: 12},
	}}
	return run
}

// Named returns a run in which every name and note that a user can choose is the given text.
func Named(text string) *results.Run {
	var cells []record.Cell
	for i, value := range []string{text, "plain"} {
		cell := contended(text, true)
		cell.Sweep, cell.Published = []record.Setting{{Key: text, Value: value}}, []record.Published{{Run: text, Runtime: 1}}
		trial := &cell.Trials[0]
		trial.Apps[1].Name, trial.Apps[1].Queue, trial.Apps[1].Refusal = text, text, text
		trial.Apps[1].Jobs[0].Name, trial.Apps[1].Jobs[0].Pool = text, text
		trial.Usage.Queues[i].Queue, trial.Contention.Starved[0], trial.Contention.Cycle.Steps[0] = text, text, text
		cells = append(cells, cell)
	}
	run := Run(cells...)
	run.Name, run.About, run.Scenario, run.Assumption, run.Notes = text, text, text, text, []string{text}
	run.Command, run.Settings = []string{"benchrun", "run", "--queue", text}, []record.Setting{{Key: text, Value: text, Place: text}}
	run.Sections = []doc.Section{doc.NewSection(text, doc.Text(text), doc.List(text))}
	run.Front = &record.Front{Target: record.Model, XLabel: text, YLabel: text, Points: []record.FrontPoint{{X: 1, Y: 1, Label: text}}}
	return run
}
