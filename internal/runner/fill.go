package runner

import (
	"slices"

	"allocbench/internal/record"
)

// fillNotes warns where a steady load was measured on a cluster well short of its fill, since an
// emptier cluster is easier to schedule.
func (e *Experiment) fillNotes(records []record.Cell) (notes []string) {
	for i, cell := range e.Cells {
		for _, group := range cell.Listed.Groups {
			if slices.ContainsFunc(records[i].Trials, func(t record.Trial) bool { return t.Steady != nil && t.Steady.Fill < 0.95*float64(group.Fill) }) {
				notes = append(notes, "Some trials used well under "+group.Fill.String()+
					" of the memory. Either the cluster had not filled yet, so raise --warmup, or another limit binds.")
				break
			}
		}
	}
	return notes
}
