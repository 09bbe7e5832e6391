package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"allocbench/internal/doc"
	"allocbench/peers/commit"
	"allocbench/peers/hadoop"
	"allocbench/peers/live"
	"allocbench/peers/load"
	"allocbench/peers/yunikorn"
)

// What is tried of our own allocator.
var (
	batches = []int{1, 16, 64, 256}
	workers = []int{1, 2}
)

// commitBatches are the batch sizes at which the commit alone is measured.
var commitBatches = []int{1, 64}

// comparison is one run of everything.
type comparison struct {
	options
	progress io.Writer

	rows          []*row
	commits       []commitRow
	hadoopVersion string
}

// row is one shape's rates. One that was not measured is zero or absent.
type row struct {
	load.Shape
	ours        map[live.Tuning]load.Rate
	coreLatency time.Duration // between the cores, just after ours was measured
	yunikorn    load.Rate
	hadoop      map[hadoop.Mode]load.Rate
}

type commitRow struct {
	method commit.Method
	rates  map[live.Tuning]load.Rate
}

// measure runs one thing at a time, so that each has the whole machine.
func (c *comparison) measure(ctx context.Context) error {
	for _, shape := range c.shapes {
		c.rows = append(c.rows, &row{Shape: shape, ours: map[live.Tuning]load.Rate{}, hadoop: map[hadoop.Mode]load.Rate{}})
	}
	err := c.measureOurs(ctx)
	for _, peer := range []struct {
		name    string
		measure func(context.Context) error
	}{{withCommit, c.measureCommit}, {withYuniKorn, c.measureYuniKorn}, {withHadoop, c.measureHadoop}} {
		if slices.Contains(c.peers, peer.name) && ctx.Err() == nil {
			err = errors.Join(err, peer.measure(ctx))
		}
	}
	return err
}

// take makes one measurement and tells the user. One that failed or was interrupted gives no rate.
func (c *comparison) take(ctx context.Context, what string, measure func() (load.Rate, error)) (load.Rate, error) {
	start := time.Now()
	rate, err := measure()
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", what, err)
	}
	fmt.Fprintf(c.progress, "%s: %s grants/s (took %.1f s)\n", what, doc.Count(int64(rate)), time.Since(start).Seconds())
	return rate, nil
}

func tunings(batches []int) (all []live.Tuning) {
	for _, batch := range batches {
		for _, count := range workers {
			all = append(all, live.Tuning{Workers: count, Batch: batch})
		}
	}
	return all
}

func (c *comparison) measureOurs(ctx context.Context) (err error) {
	for _, r := range c.rows {
		for _, tuning := range tunings(batches) {
			r.ours[tuning], err = c.take(ctx, fmt.Sprintf("%s, ours, %s", r.Name, describe(tuning)), func() (load.Rate, error) {
				return live.Measure(ctx, r.Shape, tuning, c.timing)
			})
			if err != nil {
				return err
			}
		}
		r.coreLatency = commit.CoreLatency()
	}
	return nil
}

func (c *comparison) measureCommit(ctx context.Context) (err error) {
	for _, method := range commit.Methods {
		rates := map[live.Tuning]load.Rate{}
		c.commits = append(c.commits, commitRow{method, rates})
		for _, tuning := range tunings(commitBatches) {
			rates[tuning], err = c.take(ctx, fmt.Sprintf("%s, %s", method, describe(tuning)), func() (load.Rate, error) {
				return commit.Measure(ctx, method, load.Shapes[0], tuning.Workers, tuning.Batch, c.timing.Window/6)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *comparison) measureYuniKorn(ctx context.Context) (err error) {
	for _, r := range c.rows {
		r.yunikorn, err = c.take(ctx, r.Name+", YuniKorn", func() (load.Rate, error) { return yunikorn.Measure(ctx, r.Shape, c.timing) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) measureHadoop(ctx context.Context) error {
	for _, mode := range hadoop.Modes {
		if err := c.measureMode(ctx, mode); err != nil {
			return err
		}
	}
	return nil
}

func (c *comparison) measureMode(ctx context.Context, mode hadoop.Mode) error {
	manager, err := hadoop.Start(ctx, c.hadoop, mode, func(text string) { fmt.Fprintln(c.progress, text) })
	if err != nil {
		return err
	}
	defer manager.Close()
	c.hadoopVersion = manager.Version
	_, err = c.take(ctx, "warming up Hadoop, "+mode.Name, func() (load.Rate, error) {
		small := load.Shape{Nodes: 100, Slots: 128, Apps: 20, Queues: 4, Churn: true}
		return manager.Measure(ctx, small, load.Timing{Warmup: c.jitTime, Window: c.timing.Window / 3})
	})
	for _, r := range c.rows {
		if err != nil {
			break
		}
		r.hadoop[mode], err = c.take(ctx, r.Name+", Hadoop, "+mode.Name, func() (load.Rate, error) { return manager.Measure(ctx, r.Shape, c.timing) })
	}
	return err
}
