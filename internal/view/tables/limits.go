package tables

import (
	"fmt"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/view/phrase"
)

// limits gives the arithmetic of each limit that kept a lone application from its full allocation.
func (v view) limits(cells []*record.Cell) []string {
	var remarks phrase.Remarks
	for _, c := range record.Where(cells, func(c *record.Cell) bool { return !c.IsShared() }) {
		if limit := c.ShortestTrial().Limit(); limit != nil {
			remarks.Add(c, arithmetic(limit))
		}
		remarks.AddApps(c)
	}
	return remarks.List(v.cells)
}

// arithmetic is empty for a limit that is not on resources.
func arithmetic(w *record.Wait) string {
	if !record.Binds(w.Cause) {
		return fmt.Sprintf("%s is no limit: the application, or the trial, ended before the rest came.", w.Cause)
	}
	if w.Limit.IsZero() || w.Cause == cluster.AppLimit {
		return ""
	}
	text := string(w.Cause)
	if w.Scope != "" {
		text += " at " + w.Scope
	}
	return fmt.Sprintf("%s: %s in use, of %s; the next container needs %s.", text, scarce(w, w.Used), scarce(w, w.Limit), scarce(w, w.Ask))
}

// scarce writes the part of r that has run out. Memory goes first, since vcores may not be enforced.
func scarce(w *record.Wait, r cluster.Resources) string {
	switch needed := w.Used.Add(w.Ask); {
	case needed.Memory > w.Limit.Memory || w.Limit.VCores == 0:
		return doc.Count(int64(r.Memory)) + " MB"
	case needed.VCores > w.Limit.VCores:
		return doc.Plural(r.VCores, "vcore")
	}
	return "<" + r.String() + ">"
}
