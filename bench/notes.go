package bench

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/internal/confview"
	"allocbench/internal/fairconf"
	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
	"allocbench/results"
)

// noteSources puts beside the result the keys of the files that are unknown, and whose rules were applied to them.
func (c *Cell) noteSources(found sources) {
	if !found.versionGiven && found.report.DescribesYARN() {
		c.Notes = append(c.Notes, fmt.Sprintf("The defaults and rules are those of Hadoop %s; --hadoop names another release.", c.Settings.Version()))
	}
	if found.snapshot != nil {
		c.Notes = append(c.Notes, found.snapshot.Notes...)
	}
	for _, key := range found.report.Unknown {
		c.Notes = append(c.Notes, fmt.Sprintf("%s (%s) is not modelled.", key.Name, key.Place))
	}
	c.report = *found.report
}

// noteIdleSettings tells the user of settings that have no part in the result.
func (c *Cell) noteIdleSettings() {
	const mostWarnings = 5
	warnings := slices.DeleteFunc(confview.Warnings(c.Settings, &c.report), c.blamesShorthand)
	c.Notes = append(c.Notes, warnings[:min(len(warnings), mostWarnings)]...)
	if more := len(warnings) - mostWarnings; more > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("benchrun config lists %d more warnings about these settings.", more))
	}
	if c.IsFair() {
		c.Notes = append(c.Notes, fairconf.Caveats(c.Settings)...)
	}
	for _, unmodelled := range yarnconf.Unmodelled(c.Settings) {
		c.Notes = append(c.Notes, unmodelled.Key+" is set, and is not modelled.")
	}
	if settings.LoadTurnover.Get(c.Settings) > 0 && len(c.load) == 0 && c.busy == nil {
		c.Notes = append(c.Notes, "--turnover has no effect without the load of --busy or --snapshot.")
	}
}

// blamesShorthand reports whether a warning is about a key that --workers or --interval has set.
// Those flags serve both schedulers, whichever the key belongs to.
func (c *Cell) blamesShorthand(warning string) bool {
	keys := slices.Concat(shorthands["workers"], shorthands["interval"])
	return slices.ContainsFunc(c.Scenario.Settings, func(s Setting) bool { return slices.Contains(keys, s.Key) && strings.Contains(warning, s.Key) })
}

// fillNotes warns where a steady load was measured on a cluster well short of its fill, since an
// emptier cluster is easier to schedule.
func (e *Experiment) fillNotes(records []results.Cell) (notes []string) {
	for i, cell := range e.Cells {
		churning := slices.IndexFunc(cell.apps, func(a application) bool { return a.driver == Churn })
		if churning < 0 {
			continue
		}
		wanted := cell.apps[churning].group.fill()
		if slices.ContainsFunc(records[i].Trials, func(t results.Trial) bool { return t.Steady != nil && t.Steady.Fill < 0.95*wanted }) {
			notes = append(notes, "Some trials used well under "+Share(wanted).String()+
				" of the memory. Either the cluster had not filled yet, so raise --warmup, or another limit binds.")
		}
	}
	return notes
}
