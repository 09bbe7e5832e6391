// Package results holds what a run recorded, and turns it into statistics, tables, stored files and
// comparisons. It knows no scenario: what it shows follows from what the records hold.
package results

import (
	"runtime"

	"allocbench/internal/doc"
)

// FormatVersion is the version of results.json that this build writes, and the newest that it reads.
// Adding a field does not change it.
const FormatVersion = 1

// Run is one command's results, with all that is needed to read and to repeat them.
type Run struct {
	Format int    `json:"format"` // set when the run is written
	Name   string `json:"name"`
	About  string `json:"about,omitempty"`
	// Command reproduces the run. It starts with "benchrun" and is not quoted.
	Command  []string  `json:"command,omitempty"`
	Scenario string    `json:"scenario,omitempty"` // the effective scenario, as YAML
	Settings []Setting `json:"settings,omitempty"`
	// Hadoop is the version asked for, and Rules the release whose defaults and behaviour stand for it.
	Hadoop string `json:"hadoop,omitempty"`
	Rules  string `json:"rules,omitempty"`
	// Assumption is the first line of the output: what load the cluster is taken to be under.
	Assumption string `json:"assumption,omitempty"`
	// Notes are shown beside the result: scheduling keys that are not modelled, for one.
	Notes   []string `json:"notes,omitempty"`
	Machine Machine  `json:"machine,omitzero"`
	// Partial marks a run that was interrupted or failed. Its cells hold the trials that finished.
	Partial bool `json:"partial,omitempty"`

	// Finding, if set, replaces the opening sentence that is otherwise drawn from the cells.
	Finding string `json:"finding,omitempty"`
	// Sections are a command's own answer. They come before the cells' tables.
	Sections []doc.Section `json:"sections,omitempty"`
	// SectionsOnly keeps the cells' tables out of the terminal; report.html still has them.
	SectionsOnly bool `json:"sections_only,omitempty"`
	// Appendix follows the cells' tables in report.html, and is not printed.
	Appendix []doc.Section `json:"appendix,omitempty"`
	Front    *Front        `json:"front,omitempty"`

	Cells []Cell `json:"cells,omitempty"`
}

// Setting is a key's value and, where it is known, its origin: a file and line, a flag or "default".
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Place string `json:"place,omitempty"`
}

// Machine is where a run took place. It matters to the live and hadoop targets only.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	Cores int    `json:"cores"`
	Go    string `json:"go"`
}

// ThisMachine describes the machine that the program is running on.
func ThisMachine() Machine {
	return Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.GOMAXPROCS(0), Go: runtime.Version()}
}

// Front is the settings that a search tried, each placed by two measures that pull against each other.
type Front struct {
	Target Target       `json:"target"`
	XLabel string       `json:"x_label"` // with its unit
	YLabel string       `json:"y_label"`
	Points []FrontPoint `json:"points"`
}

// FrontPoint is one combination of settings.
type FrontPoint struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	// Optimal is whether it lies on the front: no other point is better in every way.
	Optimal bool `json:"optimal,omitempty"`
	// Label singles a point out in the plot, such as "present" or "recommended".
	Label string `json:"label,omitempty"`
}
