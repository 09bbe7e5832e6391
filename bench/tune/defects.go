package tune

import (
	"cmp"
	"fmt"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/settings"
)

type release struct{ major, minor, patch int }

func (r release) String() string { return fmt.Sprintf("%d.%d.%d", r.major, r.minor, r.patch) }

// defect is a known fault of the Capacity Scheduler's asynchronous scheduling.
type defect struct {
	jira, symptom string
	fixedIn       []release // the first release of each line with the fix, oldest first
}

// defects is taken from Hadoop's changelogs.
var defects = []defect{
	{"YARN-5195", "The ResourceManager dies if an attempt is removed during scheduling", []release{{2, 7, 5}, {2, 8, 2}}},
	{"YARN-6714", "The ResourceManager dies if an attempt is removed during scheduling", []release{{2, 9, 0}}},
	{"YARN-6629", "Null pointer if a proposal outlives its ask", []release{{2, 10, 0}, {3, 1, 0}}},
	{"YARN-7527", "A node is filled past its capacity", []release{{2, 10, 0}, {3, 0, 3}}},
	{"YARN-7790", "Containers are granted on dead nodes", []release{{3, 0, 1}}},
	{"YARN-8575", "Containers are granted on unavailable nodes", []release{{3, 1, 2}}},
	{"YARN-8127, YARN-8546", "Resources leak from the accounts", []release{{2, 10, 2}, {3, 1, 1}}},
	{"YARN-9432", "With multi-node placement, reservations outlive their ask", []release{{3, 3, 0}}},
	{"YARN-10178", "A sort fails and kills the scheduling thread", []release{{3, 3, 2}}},
	{"YARN-11684", "A sort fails on an inconsistent comparator", []release{{3, 4, 1}}},
	{"YARN-11745", "A sort fails on an inconsistent comparator", []release{{3, 5, 0}}},
	{"YARN-10058", "If a scheduling thread crashes, scheduling stops in silence", []release{{3, 5, 0}}},
	{"YARN-11560, YARN-11732", "Null pointer if a node's reservation vanishes", []release{{3, 5, 0}}},
	{"YARN-11191", "Refreshing the queues deadlocks with the scheduling threads", []release{{3, 5, 0}}},
}

// fixedBy reports whether a version has the fix. One without a patch level counts as its line's first release.
func (d defect) fixedBy(version settings.Version) bool {
	major, minor := version.Line()
	patch, _ := version.Patch()
	for i, fix := range d.fixedIn {
		line := cmp.Or(cmp.Compare(major, fix.major), cmp.Compare(minor, fix.minor))
		if line == 0 && patch >= fix.patch || line > 0 && i == len(d.fixedIn)-1 {
			return true
		}
	}
	return false
}

// defectBlocks lists the known defects whose fix a Hadoop version lacks.
func defectBlocks(version settings.Version) []doc.Block {
	table := doc.NewTable("defect", "symptom", "fixed in")
	for _, d := range defects {
		if d.fixedBy(version) {
			continue
		}
		var releases []string
		for _, fix := range d.fixedIn {
			releases = append(releases, fix.String())
		}
		table.Row(d.jira, d.symptom, strings.Join(releases, ", "))
	}
	if len(table.Rows) == 0 {
		return []doc.Block{doc.Textf("Hadoop %s has the fix for every async defect that benchrun knows of.", version)}
	}
	name := version.String()
	if _, known := version.Patch(); !known {
		name += ".0"
	}
	return []doc.Block{
		doc.Textf("Hadoop %s lacks the fixes for these known async defects, which the model does not simulate. "+
			"Give your exact release with --hadoop. Vendors and the latest patch releases may carry some of the fixes.", name),
		table.Block(),
	}
}
