package releases

import (
	"cmp"
	"slices"
)

// Defect is a known fault of the Capacity Scheduler's asynchronous scheduling.
type Defect struct {
	JIRA, Symptom string
	FixedIn       []Version // the first release of each line with the fix, oldest first
}

// defects is taken from Hadoop's changelogs.
var defects = []Defect{
	{"YARN-5195", "The ResourceManager dies if an attempt is removed during scheduling", []Version{exact(2, 7, 5), exact(2, 8, 2)}},
	{"YARN-6714", "The ResourceManager dies if an attempt is removed during scheduling", []Version{exact(2, 9, 0)}},
	{"YARN-6629", "Null pointer if a proposal outlives its ask", []Version{exact(2, 10, 0), exact(3, 1, 0)}},
	{"YARN-7527", "A node is filled past its capacity", []Version{exact(2, 10, 0), exact(3, 0, 3)}},
	{"YARN-7790", "Containers are granted on dead nodes", []Version{exact(3, 0, 1)}},
	{"YARN-8575", "Containers are granted on unavailable nodes", []Version{exact(3, 1, 2)}},
	{"YARN-8127, YARN-8546", "Resources leak from the accounts", []Version{exact(2, 10, 2), exact(3, 1, 1)}},
	{"YARN-9432", "With multi-node placement, reservations outlive their ask", []Version{exact(3, 3, 0)}},
	{"YARN-10178", "A sort fails and kills the scheduling thread", []Version{exact(3, 3, 2)}},
	{"YARN-11684", "A sort fails on an inconsistent comparator", []Version{exact(3, 4, 1)}},
	{"YARN-11745", "A sort fails on an inconsistent comparator", []Version{exact(3, 5, 0)}},
	{"YARN-10058", "If a scheduling thread crashes, scheduling stops in silence", []Version{exact(3, 5, 0)}},
	{"YARN-11560, YARN-11732", "Null pointer if a node's reservation vanishes", []Version{exact(3, 5, 0)}},
	{"YARN-11191", "Refreshing the queues deadlocks with the scheduling threads", []Version{exact(3, 5, 0)}},
}

// AsyncDefects returns the defects whose fix v lacks. A line that branched before the last fix has only its own.
func (v Version) AsyncDefects() []Defect {
	v = cmp.Or(v, Default)
	return slices.DeleteFunc(slices.Clone(defects), func(d Defect) bool {
		backported := func(fix Version) bool { return v.major == fix.major && v.minor == fix.minor && !v.Before(fix) }
		return !v.Before(d.FixedIn[len(d.FixedIn)-1]) || slices.ContainsFunc(d.FixedIn, backported)
	})
}
