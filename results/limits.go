package results

import (
	"fmt"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
)

func causeText(cause *cluster.Cause) string {
	if cause == nil {
		return ""
	}
	return string(*cause)
}

// limits gives the arithmetic of each limit that kept a cell short.
func (v view) limits(cells []*Cell) []string {
	var remarks remarks
	for _, c := range cells {
		if limit := c.ShortestTrial().Limit(); limit != nil && !c.IsShared() {
			remarks.add(c, arithmetic(limit))
		}
		if !c.IsShared() {
			remarks.addApps(c)
		}
	}
	return remarks.list(v.cells)
}

// binds reports whether a state would have lasted, as opposed to being a matter of pace.
func binds(cause cluster.Cause) bool {
	return !slices.Contains([]cluster.Cause{
		cluster.AwaitingOffer, cluster.UpdateTick, cluster.LocalityDelay, cluster.NotAsking, cluster.Submitting, cluster.MasterStart,
	}, cause)
}

// arithmetic is empty for a limit that is not on resources.
func arithmetic(w *Wait) string {
	if !binds(w.Cause) {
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
func scarce(w *Wait, r cluster.Resources) string {
	switch needed := w.Used.Add(w.Ask); {
	case needed.Memory > w.Limit.Memory || w.Limit.VCores == 0:
		return doc.Count(int64(r.Memory)) + " MB"
	case needed.VCores > w.Limit.VCores:
		return doc.Plural(r.VCores, "vcore")
	}
	return "<" + r.String() + ">"
}
