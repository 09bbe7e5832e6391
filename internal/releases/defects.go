package releases

import (
	"cmp"
	"slices"
)

// Defect is a known fault of the Capacity Scheduler's asynchronous scheduling.
type Defect struct {
	JIRA, Symptom string
	Since         Version   // the first release with the code at fault
	FixedIn       []Version // the first release of each line with the fix, oldest first
}

// The releases that brought what a defect needs.
var anyAsync, proposals, absolutes, multiNode = Line(2, 6), Line(2, 9), Line(3, 1), Line(3, 2)

// defects is taken from Hadoop's changelogs and, for fixes that those leave out, from its sources.
var defects = []Defect{
	{"YARN-5195", "The ResourceManager dies if an attempt is removed during scheduling", anyAsync, []Version{exact(2, 7, 5), exact(2, 8, 2)}},
	{"YARN-6714", "The ResourceManager dies if an attempt is removed during scheduling", anyAsync, []Version{exact(2, 9, 0)}},
	{"YARN-6629", "Null pointer if a proposal outlives its ask", proposals, []Version{exact(2, 10, 0), exact(3, 1, 0)}},
	{"YARN-7527", "A node is filled past its capacity", proposals, []Version{exact(2, 10, 0), exact(3, 0, 3)}},
	{"YARN-7790", "Containers are granted on dead nodes", anyAsync, []Version{exact(3, 0, 1)}},
	{"YARN-8575", "Containers are granted on unavailable nodes", proposals, []Version{exact(3, 1, 2)}},
	{"YARN-8127, YARN-8546", "Resources leak from the accounts", proposals, []Version{exact(2, 10, 2), exact(3, 1, 1)}},
	{"YARN-9432", "With multi-node placement, reservations outlive their ask", multiNode, []Version{exact(3, 3, 0)}},
	{"YARN-10178", "A sort fails and kills the scheduling thread", proposals, []Version{exact(2, 10, 2), exact(3, 2, 4), exact(3, 3, 2)}},
	{"YARN-11684", "A sort fails on an inconsistent comparator", proposals, []Version{exact(3, 4, 1)}},
	{"YARN-11745", "A sort fails on an inconsistent comparator", absolutes, []Version{exact(3, 4, 2)}},
	{"YARN-10058", "If a scheduling thread crashes, scheduling stops in silence", anyAsync, []Version{exact(3, 5, 0)}},
	{"YARN-11560", "With multi-node placement, null pointer if a node's reservation vanishes", multiNode, []Version{exact(3, 5, 0)}},
	{"YARN-11732", "Null pointer if a node's reservation vanishes", proposals, []Version{exact(3, 4, 2)}},
	{"YARN-11191", "Refreshing the queues deadlocks with the scheduling threads", proposals, []Version{exact(3, 4, 1)}},
}

// AsyncDefects returns the defects that v has. A line that branched before the last fix has only its own.
func (v Version) AsyncDefects() []Defect {
	v = cmp.Or(v, Default)
	return slices.DeleteFunc(slices.Clone(defects), func(d Defect) bool {
		backported := func(fix Version) bool { return v.major == fix.major && v.minor == fix.minor && !v.Before(fix) }
		return v.Before(d.Since) || !v.Before(d.FixedIn[len(d.FixedIn)-1]) || slices.ContainsFunc(d.FixedIn, backported) ||
			v.vendor != nil && slices.Contains(v.vendor.fixes, d.JIRA)
	})
}
