package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

func compareIDs(a, b AppID) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Number, b.Number))
}

// finish closes what is still open, adds what the outlines tell, and lists the applications.
func (t *tracker) finish() {
	h := t.history
	h.Coarse = !h.From.Seen()
	for _, id := range slices.SortedFunc(maps.Keys(t.apps), compareIDs) {
		a := t.apps[id]
		t.store(a)
		a.settle(h.To)
		if o := t.outlines[id]; o != nil {
			t.offsets.compare(a.Submitted, o.submitted)
			if !t.offsets.known {
				t.offsets.compare(a.Ended, o.ended)
			}
		}
	}
	if t.offsets.known || h.Coarse {
		h.UTCOffset = new(time.Duration(t.offsets.offset) * time.Millisecond)
	}
	for id, o := range t.outlines {
		from, until := t.offsets.local(o.submitted), t.offsets.local(o.until)
		switch {
		case h.Coarse:
			h.From, h.To = min(cmp.Or(h.From, from), from), max(h.To, from, until)
		case t.apps[id] == nil && (until < h.From || from > h.To):
			h.Reading.AppsOutside++
			continue
		}
		if t.apps[id] == nil {
			t.apps[id] = &tracked{App: &App{ID: id}}
		}
		t.complete(t.apps[id], o)
	}
	for _, a := range t.apps {
		a.completePath()
		h.Apps = append(h.Apps, a.App)
	}
	slices.SortFunc(h.Apps, func(a, b *App) int { return cmp.Or(cmp.Compare(a.Submitted, b.Submitted), compareIDs(a.ID, b.ID)) })
	sharePaths(h.Apps)
}

// settle says where an application stood at the end of the log.
func (a *tracked) settle(end Time) {
	// One that finished without a grant in sight had it in a file that is missing.
	a.NeverStarted = a.Submitted.Seen() && !a.hadGrants && a.State != Finished && a.State != Rejected
	switch {
	case a.State.final():
	case a.unheard.Seen():
		a.State, a.Until = Lost, a.unheard
	case a.NeverStarted:
		a.State, a.Until = Waiting, end
	default:
		a.State, a.Until = Running, end
	}
}

// complete fills in from an outline what the log did not tell.
func (t *tracker) complete(a *tracked, o *outline) {
	local := t.offsets.local
	a.Type, a.MBSeconds, a.VCoreSeconds = o.kind, o.mbSeconds, o.vcoreSeconds
	a.User, a.Label, a.Priority = cmp.Or(a.User, o.user), o.label, cmp.Or(a.Priority, o.priority)
	if a.Queue == "" || o.state.final() {
		a.setQueue(o.queue)
	}
	if a.State != "" && !t.offsets.known { // its times cannot be set beside the log's
		return
	}
	a.Submitted.note(local(o.submitted))
	if !a.MasterGranted.Seen() && o.launched.Seen() && !a.Unmanaged {
		a.MasterGranted, a.Coarse = local(o.launched), true
	}
	if a.State == "" {
		a.Coarse, a.NeverStarted = true, o.state != Rejected
	}
	a.NeverStarted = a.NeverStarted && o.neverLaunched
	if a.State == "" || !a.Ended.Seen() && local(o.until) >= a.Until || !a.Ended.Seen() && o.state.final() {
		a.State, a.Ended, a.Until = o.state, local(o.ended), local(o.until)
	}
}

// completePath puts a queue's parents before its name, which is all that Capacity logs before 3.3.
func (a *tracked) completePath() {
	if a.Queue != "" && !isPath(a.Queue) && a.reachedRoot() {
		path := a.Queue[strings.LastIndexByte(a.Queue, '.')+1:]
		for _, parent := range a.parents {
			path = parent + "." + path
		}
		a.Queue = path
	}
}

// sharePaths gives a short queue name the path that other applications show for it, if there is only one.
func sharePaths(apps []*App) {
	paths := map[string]string{}
	for _, a := range apps {
		if isPath(a.Queue) {
			leaf := a.Queue[strings.LastIndexByte(a.Queue, '.')+1:]
			if known, found := paths[leaf]; !found {
				paths[leaf] = a.Queue
			} else if known != a.Queue {
				paths[leaf] = ""
			}
		}
	}
	for _, a := range apps {
		a.Queue = cmp.Or(paths[a.Queue], a.Queue)
	}
}
