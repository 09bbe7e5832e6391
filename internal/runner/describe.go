package runner

import (
	"slices"
	"strings"

	"allocbench/internal/record"
	"allocbench/internal/scenario"
	"allocbench/results"
)

// Describe returns a run that has no cells yet, but all that is needed to read and repeat them.
func (e *Experiment) Describe() *results.Run {
	s, first := e.Scenario, e.Cells[0]
	version := first.Settings.Version()
	run := &results.Run{
		Format: results.FormatVersion, Name: s.Name, About: s.About, Scenario: string(e.standalone()),
		Hadoop: version.String(), Rules: version.Rules().String(), Model: record.ModelVersion, Machine: record.ThisMachine(),
		Settings: e.commonSettings(),
	}
	var assumptions []string
	for _, cell := range e.Cells {
		assumptions, run.Notes = append(assumptions, cell.Assumption), append(run.Notes, cell.Notes...)
	}
	run.Notes = append(run.Notes, e.Notes...)
	if assumptions = scenario.Distinct(assumptions); len(assumptions) == 1 {
		run.Assumption = assumptions[0]
	} else {
		for _, cell := range e.Cells {
			if cell.Assumption != "" {
				run.Notes = append(run.Notes, cell.label()+": "+cell.Assumption)
			}
		}
	}
	for _, variant := range s.Variants {
		if variant.About != "" {
			run.Notes = append(run.Notes, variant.Name+": "+variant.About)
		}
	}
	for _, fitted := range s.Fitted {
		run.Notes = append(run.Notes, "Fitted to the published figures of "+strings.Join(fitted.Variants, " and ")+": "+strings.Join(fitted.Settings, ", ")+".")
	}
	run.Notes = scenario.Distinct(run.Notes)
	return run
}

// label names the cell's variant and sweep point.
func (c *Cell) label() string {
	label := c.Variant
	for _, swept := range c.Sweep {
		label += " " + swept.Key + "=" + swept.Value
	}
	return strings.TrimSpace(label)
}

// commonSettings lists what is set alike in every cell, then the defaults that decide timing.
func (e *Experiment) commonSettings() []record.Setting {
	first := e.Cells[0]
	everywhere := func(key, value string) bool {
		return !slices.ContainsFunc(e.Cells, func(c *Cell) bool {
			entry, _ := c.Settings.Entry(key)
			return entry.Value != value
		})
	}
	var common []record.Setting
	for _, entry := range first.Settings.Entries() {
		if everywhere(entry.Key, entry.Value) {
			common = append(common, record.Setting{Key: entry.Key, Value: entry.Value, Place: entry.Place.String()})
		}
	}
	for _, declared := range first.Tunable() {
		if declared.Pattern != first.AsyncKey().Name() && everywhere(declared.Pattern, "") {
			common = append(common, record.Setting{Key: declared.Pattern, Value: declared.Default(first.Settings.Version()), Place: "default"})
		}
	}
	return common
}
