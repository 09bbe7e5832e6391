package sim

import (
	"time"

	"allocbench/internal/record"
	"allocbench/workloads"
)

// stallDetector works out when nothing more is going to happen.
type stallDetector struct {
	all, measured activity
	events        int // still to come
	unended       int // measured applications
	unmet         int // those of them that are short of containers
	// pause is the longest that a stuck application has gone between calls.
	pause time.Duration
}

type activity struct {
	busy      int // applications that are not stuck, and containers that will end by themselves
	changedAt time.Duration
}

func (d *stallDetector) addBusy(a *app, change int) {
	d.all.busy += change
	if !a.Background {
		d.measured.busy += change
	}
}

// changed notes that something happened to an application or, if nil, to the cluster.
func (d *stallDetector) changed(s *simulation, a *app) {
	d.all.changedAt = s.now
	if a == nil || !a.Background {
		d.measured.changedAt = s.now
	}
}

func (d *stallDetector) notePause(wait workloads.Wait, now time.Duration) {
	if wait.Poll > 0 {
		d.pause = max(d.pause, wait.Poll)
	} else if wait.Until < workloads.Never {
		d.pause = max(d.pause, wait.Until-now)
	}
}

// deadline returns when the trial counts as stalled if nothing changes before then.
func (d *stallDetector) deadline(s *simulation) time.Duration {
	switch {
	case d.events > 0 || s.Window > 0 || d.measured.busy > 0:
		return workloads.Never
	case d.unmet == 0: // background load may go on for ever, but all that is measured is over
		return d.measured.changedAt + s.Settle + d.pause
	case d.all.busy == 0:
		return d.all.changedAt + s.Settle + d.pause
	}
	return workloads.Never
}

// stalled has the first application that can do without more containers go on without them. If
// there is none, the trial is over.
func (s *simulation) stalled() {
	for _, a := range s.liveApps() {
		if a.Background || a.satisfied || a.phase != running || a.gaveUp {
			continue
		}
		a.noteLimit()
		a.application.GiveUp(s.now)
		if a.gaveUp = true; !a.movesOn() {
			a.gaveUp = false
			continue
		}
		a.endWaits(s.now)
		return
	}
	s.end(record.Settled)
}

func (a *app) movesOn() bool {
	a.step()
	return a.busy || a.phase == ended
}
