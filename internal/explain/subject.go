package explain

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
)

// At most this many applications, or queues of a trace, are explained in one configuration.
const (
	mostApps   = 5
	mostQueues = 3
)

// subject is one application over all trials, or all of a trace's applications in one queue.
type subject struct {
	name       string
	isQueue    bool
	inSnapshot bool // its times count from the snapshot, not from its submission
	outcome
	typical record.AppTrial
	// waits are means, so they add up to the mean of the whole. The lasting one is not among them.
	waits []record.Wait
	// lasting is what it was still waiting for at the end, if it never got all that it asked for.
	lasting *record.Wait
	cutOff  bool // by the deadline
}

// outcome is how well a subject was served.
type outcome struct {
	started               bool
	containers, requested int
	met                   bool
	seconds               record.Seconds // until ready; for a queue, the mean wait of a container
}

func (s *subject) waited() (total record.Seconds) {
	for _, wait := range s.waits {
		total += wait.Seconds
	}
	return total
}

// subjectsOf returns those who fared worst, or just the application named, and how many are left out.
func subjectsOf(cell *record.Cell, only string) (subjects []*subject, others int) {
	most := mostApps
	for _, app := range cell.Apps {
		if app.Name == cmp.Or(only, app.Name) {
			subjects = append(subjects, appSubject(cell, app.Name))
		}
	}
	if len(subjects) == 0 && len(cell.Trials) > 0 {
		most = mostQueues
		for _, q := range cell.Trials[0].Queues {
			subjects = append(subjects, queueSubject(cell, q.Queue))
		}
	}
	slices.SortStableFunc(subjects, func(a, b *subject) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.seconds, a.seconds))
	})
	return subjects[:min(len(subjects), most)], max(0, len(subjects)-most)
}

// rank puts first those that never started, then those that are short without having lost any.
func (s *subject) rank() int {
	switch {
	case !s.started:
		return 0
	case !s.met && s.typical.Killed == 0:
		return 1
	case !s.met:
		return 2
	}
	return 3
}

// again returns the same application or queue in another run.
func (s *subject) again(cell *record.Cell) *subject {
	if s.isQueue {
		return queueSubject(cell, s.name)
	}
	return appSubject(cell, s.name)
}

func kept(app *record.AppTrial) int { return max(0, min(app.Granted-app.Killed, app.Requested)) }

func appSubject(cell *record.Cell, name string) *subject {
	typical, _ := cell.TypicalTrial()
	index := slices.IndexFunc(typical.Apps, func(a record.AppTrial) bool { return a.Name == name })
	app := typical.Apps[index]
	s := &subject{name: name, typical: app, lasting: app.LimitedBy, cutOff: typical.Outcome == record.Deadline}
	s.outcome = outcome{started: app.Started, containers: kept(&app), requested: app.Requested}
	s.met = s.started && s.lasting == nil && (s.containers == s.requested || app.Killed == 0)
	// Only trials that ended the same way are averaged: a wait that ends and one that does not have no common mean.
	alike := 0
	for i := range cell.Trials {
		if other := &cell.Trials[i].Apps[index]; (other.LimitedBy == nil) == (app.LimitedBy == nil) {
			s.add(other.Waits)
			alike++
		}
	}
	s.waits = slices.DeleteFunc(s.waits, func(w record.Wait) bool { return s.lasting != nil && sameState(w, *s.lasting) })
	s.divide(alike)
	s.seconds = s.waited()
	return s
}

func queueSubject(cell *record.Cell, path string) *subject {
	s := &subject{name: path, isQueue: true, outcome: outcome{started: true, met: true}, typical: record.AppTrial{Queue: path}}
	var apps int
	var containers int64
	for i := range cell.Trials {
		for _, q := range cell.Trials[i].Queues {
			if q.Queue == path {
				// Between its stages an application is at work, not waiting.
				s.add(slices.DeleteFunc(slices.Clone(q.Waits), func(w record.Wait) bool { return w.Cause == cluster.NotAsking }))
				apps, containers, s.seconds = apps+q.Apps, containers+q.Wait.N, s.seconds+q.Wait.Mean*record.Seconds(q.Wait.N)
			}
		}
	}
	s.divide(apps)
	s.seconds /= record.Seconds(max(1, containers))
	return s
}

func sameState(a, b record.Wait) bool { return a.Cause == b.Cause && a.Scope == b.Scope }

func (s *subject) add(waits []record.Wait) {
	for _, wait := range waits {
		if i := slices.IndexFunc(s.waits, func(w record.Wait) bool { return sameState(w, wait) }); i >= 0 {
			s.waits[i].Seconds += wait.Seconds
		} else {
			s.waits = append(s.waits, wait)
		}
	}
}

func (s *subject) divide(by int) {
	for i := range s.waits {
		s.waits[i].Seconds /= record.Seconds(max(1, by))
	}
}

// A state, or a saving, is worth a word if it is this long and this much of the whole.
const (
	notableSeconds = 0.25
	notableShare   = 0.05
)

func notable(part, whole record.Seconds) bool {
	return part >= notableSeconds && part >= whole*notableShare
}

// obstacles returns the states worth removing: the lasting one alone, or else the longest first.
func (s *subject) obstacles() []record.Wait {
	if s.lasting != nil {
		return []record.Wait{*s.lasting}
	}
	waits := slices.DeleteFunc(slices.Clone(s.waits), func(w record.Wait) bool { return !notable(w.Seconds, s.waited()) })
	slices.SortStableFunc(waits, func(a, b record.Wait) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return waits
}

// better reports whether o is a gain over before that is worth a change.
func (o outcome) better(before outcome) bool {
	switch {
	case o.started != before.started:
		return o.started
	case o.containers != before.containers:
		return o.containers > before.containers
	}
	return o.met && before.met && notable(before.seconds-o.seconds, before.seconds)
}
