package main

import (
	"fmt"
	"strconv"

	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
	"allocbench/peers/hadoop"
	"allocbench/peers/live"
	"allocbench/peers/load"
)

func (c *comparison) report() []doc.Section {
	rates := doc.NewTable("shape", "nodes", "apps", "queues", "ours, batch 1", "ours, best", "at", "YuniKorn", "Hadoop", "in mode")
	ratios := doc.NewTable("shape", "YuniKorn, batch 1", "YuniKorn, best batch", "Hadoop, batch 1", "Hadoop, best batch")
	scaling := doc.NewTable("shape", "queues", "batch", "1 worker", "2 workers", "change", "core to core")
	for _, r := range c.rows {
		_, single := best(r.ours, tunings(batches[:1]))
		tuning, ours := best(r.ours, tunings(batches))
		if ours == 0 {
			continue
		}
		mode, theirs := best(r.hadoop, hadoop.Modes)
		rates.Row(r.Name, doc.Count(r.Nodes), doc.Count(r.Apps), doc.Count(r.Queues),
			rounded(single), rounded(ours), describe(tuning), rounded(r.yunikorn), rounded(theirs), mode.Name)
		ratios.Row(r.Name, times(single, r.yunikorn), times(ours, r.yunikorn), times(single, theirs), times(ours, theirs))
		one, two := r.ours[live.Tuning{Workers: 1, Batch: tuning.Batch}], r.ours[live.Tuning{Workers: 2, Batch: tuning.Batch}]
		if one > 0 && two > 0 {
			scaling.Row(r.Name, doc.Count(r.Queues), doc.Count(tuning.Batch), rounded(one), rounded(two), doc.Change(float64(two/one-1)),
				fmt.Sprint(r.coreLatency.Nanoseconds(), " ns"))
		}
	}
	sections := []doc.Section{doc.NewSection("Grants per second", doc.Text(c.setting()), rates.WithoutBlankColumns().Block())}
	if ratios = ratios.WithoutBlankColumns(); len(ratios.Header) > 1 {
		sections = append(sections, doc.NewSection("Our rate over each peer's", ratios.Block()))
	}
	sections = append(sections, doc.NewSection("A second worker, at the best batch", scaling.Block()))
	if len(c.commits) > 0 {
		sections = append(sections, doc.NewSection("The commit alone, in grants per second", c.commitTable().Block()))
	}
	return sections
}

func (c *comparison) setting() string {
	text := fmt.Sprintf("Measured on %s.", phrase.Host(record.ThisMachine()))
	if c.hadoopVersion != "" {
		text += " Hadoop is release " + c.hadoopVersion + "."
	}
	return text
}

func (c *comparison) commitTable() *doc.Table {
	table := doc.NewTable("method")
	for _, tuning := range tunings(commitBatches) {
		table.Header = append(table.Header, describe(tuning))
	}
	for _, r := range c.commits {
		cells := []string{string(r.method)}
		for _, tuning := range tunings(commitBatches) {
			cells = append(cells, rounded(r.rates[tuning]))
		}
		table.Row(cells...)
	}
	return table
}

// best returns the choice with the highest rate, or zeros if none was measured.
func best[T comparable](rates map[T]load.Rate, among []T) (choice T, rate load.Rate) {
	for _, candidate := range among {
		if rates[candidate] > rate {
			choice, rate = candidate, rates[candidate]
		}
	}
	return choice, rate
}

func describe(t live.Tuning) string {
	return fmt.Sprintf("batch %d, %s", t.Batch, doc.Plural(t.Workers, "worker"))
}

// rounded keeps three significant digits, which is more than repeats from run to run.
func rounded(rate load.Rate) string {
	if rate == 0 {
		return ""
	}
	kept, _ := strconv.ParseFloat(fmt.Sprintf("%.2e", rate), 64)
	return doc.Count(int64(kept))
}

// times rounds down, so that a ratio never claims a goal that it misses.
func times(ours, theirs load.Rate) string {
	if ours == 0 || theirs == 0 {
		return ""
	}
	return doc.Count(int64(ours/theirs)) + "x"
}
