// Package live puts a load through our own allocator, in the harness that `benchrun run throughput` uses.
package live

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/montanaflynn/stats"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/trial"
	"allocbench/peers/load"
	"allocbench/workloads"
	"allocbench/workloads/churn"
)

// Tuning is the settings that are varied.
type Tuning struct{ Workers, Batch int }

const (
	trials = 3
	// fillWindow is the time that an empty cluster gets to fill.
	fillWindow = 300 * time.Millisecond
)

// Measure returns the median rate of a few trials, which share the timing between them. Go code needs
// next to no warming up, so they take a third of it.
func Measure(ctx context.Context, shape load.Shape, tuning Tuning, timing load.Timing) (load.Rate, error) {
	values, err := configure(shape, tuning)
	if err != nil {
		return 0, err
	}
	var rates []float64
	for seed := range uint64(trials) {
		runtime.GC() // or this trial would pay for the last one's garbage
		setup := trial.Setup{Input: plan(shape, timing, seed), Settings: values, Allocator: record.Async}
		result, err := trial.Live{}.Run(ctx, setup)
		if err != nil {
			return 0, err
		}
		rate, err := rateOf(shape, result)
		if err != nil {
			return 0, err
		}
		rates = append(rates, rate)
	}
	median, err := stats.Median(rates)
	return load.Rate(median), err
}

func plan(shape load.Shape, timing load.Timing, seed uint64) sim.Input {
	p := sim.Input{Seed: seed, Window: fillWindow}
	if shape.Churn {
		p.Warmup, p.Window = timing.Warmup/3/trials, timing.Window/3/trials
	}
	for range shape.Nodes {
		p.Nodes = append(p.Nodes, cluster.NodeSpec{Size: shape.Node()})
	}
	for app := range shape.Apps {
		spec, wave := shape.Spec(app)
		if !shape.Churn {
			spec.Sleep = workloads.Never // it keeps what it gets
		}
		p.Apps = append(p.Apps, churn.New(spec, wave))
	}
	return p
}

// rateOf times the filling of an empty cluster from the first grant to the last.
func rateOf(shape load.Shape, result record.Trial) (float64, error) {
	if shape.Churn {
		return result.Steady.GrantsPerSecond, nil
	}
	first, last, grants := result.Elapsed, record.Seconds(0), 0
	for _, app := range result.Apps {
		if app.FullAllocation == nil {
			return 0, fmt.Errorf("%s got %d of %d containers", app.Name, app.Granted, app.Requested)
		}
		first, last = min(first, *app.AskedAt+*app.FirstGrant), max(last, *app.AskedAt+*app.FullAllocation)
		grants += app.Granted
	}
	return float64(grants) / float64(last-first), nil
}

// configure enforces what the throughput scenario does: node sizes, queue maximums and user limits,
// on memory and vcores. The peers are spared all but the first.
func configure(shape load.Shape, tuning Tuning) (*settings.Values, error) {
	values := settings.New(settings.DefaultVersion)
	var err error
	set := func(key string, value any) {
		err = errors.Join(err, values.Set(key, fmt.Sprint(value), input.Place{}))
	}
	set(settings.AsyncThreads.Name(), tuning.Workers)
	set(settings.AsyncBatch.Name(), tuning.Batch)
	set(settings.AsyncInterval.Name(), 0)
	set(settings.ResourceCalculator.Name(), settings.DominantCalculatorClass)
	set(settings.MaxAMPercent.Name(), 1)
	if !shape.Churn {
		set(settings.HeartbeatInterval.Name(), load.RareHeartbeat.Milliseconds())
	}
	var names []string
	percent := 100 / float64(shape.Queues)
	for queue := range shape.Queues {
		names = append(names, load.QueueName(queue))
		path := "root." + load.QueueName(queue)
		set(settings.QueueCapacity.Name(path), percent)
		set(settings.QueueMaximumCapacity.Name(path), min(100, 1.2*percent))
		set(settings.QueueUserLimitPercent.Name(path), min(100, 125*float64(shape.Queues)/float64(shape.Apps)))
	}
	set(settings.Queues.Name("root"), strings.Join(names, ","))
	return values, err
}
