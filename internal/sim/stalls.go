package sim

import (
	"time"

	"allocbench/results"
	"allocbench/workloads"
)

// stalls works out when nothing more is going to happen.
type stalls struct {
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

func (s *stalls) addBusy(a *app, change int) {
	s.all.busy += change
	if !a.Background {
		s.measured.busy += change
	}
}

// changed notes that something happened to an application or, if nil, to the cluster.
func (s *stalls) changed(w *world, a *app) {
	s.all.changedAt = w.now
	if a == nil || !a.Background {
		s.measured.changedAt = w.now
	}
}

func (s *stalls) notePause(wait workloads.Wait, now time.Duration) {
	if wait.Poll > 0 {
		s.pause = max(s.pause, wait.Poll)
	} else if wait.Until < workloads.Never {
		s.pause = max(s.pause, wait.Until-now)
	}
}

// deadline returns when the trial counts as stalled if nothing changes before then.
func (s *stalls) deadline(w *world) time.Duration {
	switch {
	case s.events > 0 || w.Window > 0 || s.measured.busy > 0:
		return workloads.Never
	case s.unmet == 0: // background load may go on for ever, but all that is measured is over
		return s.measured.changedAt + w.Settle + s.pause
	case s.all.busy == 0:
		return s.all.changedAt + w.Settle + s.pause
	}
	return workloads.Never
}

// stalled has the first application that can do without more containers go on without them. If
// there is none, the trial is over.
func (w *world) stalled() {
	for _, a := range w.liveApps() {
		if a.Background || a.satisfied || a.phase != running || a.gaveUp {
			continue
		}
		a.noteLimit()
		a.application.GiveUp(w.now)
		if a.gaveUp = true; !a.movesOn() {
			a.gaveUp = false
			continue
		}
		a.endWaits(w.now)
		return
	}
	w.end(results.Settled)
}

func (a *app) movesOn() bool {
	a.step()
	return a.busy || a.phase == ended
}
