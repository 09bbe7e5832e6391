package hadoopconf

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/scheduler/fair"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
	"allocbench/internal/sparkconf"
	"allocbench/internal/xmltree"
)

func (l *loader) readAllocationsOrPools(root *xmltree.Element, wanted Form) error {
	path := root.Place.File
	at := input.Place{File: path}
	sparkWouldRead := wanted == SparkPools || wanted == "" && filepath.Base(path) == sparkPoolsFile
	wanted = cmp.Or(wanted, allocationsFormByName(path))
	form := cmp.Or(allocationsForm(root), wanted)
	switch {
	case form == "":
		return at.Errorf("this could be YARN's queues or Spark's pools; name it fair-scheduler.xml for YARN, or fairscheduler.xml for Spark")
	case form == SparkPools && wanted == FairAllocations:
		return at.Errorf("this is a Spark pools file (<pool> with <minShare>) under the name of YARN's allocation file; " +
			"pools share slots inside one application. Name it fairscheduler.xml, and give YARN <queue> elements")
	case form == FairAllocations && sparkWouldRead:
		return at.Errorf("this is a YARN allocation file under the name of Spark's pools file, where Spark would ignore its queues; " +
			"name it fair-scheduler.xml")
	}
	l.report.addFile(path, form)
	if form == FairAllocations {
		l.allocations = append(l.allocations, root)
		return nil
	}
	l.report.warn(at, "read as Spark pools, which share slots inside one application; it defines no YARN queue")
	return sparkconf.ReadPools(root, l.into)
}

// readAllocations reads the last allocation file. Hadoop has only one, so they are not layered.
func (l *loader) readAllocations() error {
	if len(l.allocations) == 0 {
		if l.missingAllocations != "" {
			return input.Place{File: l.missingAllocations}.Errorf("the Fair Scheduler's allocation file is not here; " +
				"copy it from the ResourceManager, or pass it as well")
		}
		return nil
	}
	last := l.allocations[len(l.allocations)-1]
	at := input.Place{File: last.Place.File}
	for _, root := range l.allocations {
		if root.Place.File != at.File {
			l.report.warn(input.Place{File: root.Place.File}, "has no effect: there is only one allocation file, and %s comes later", at.File)
		}
	}
	if !settings.SchedulerClass.IsSet(l.into) {
		if err := l.into.Set(settings.SchedulerClass.Name(), settings.FairSchedulerClass, at); err != nil {
			return err
		}
	}
	if inUse := schedulers.Of(l.into).Facts(); inUse.QueueFile != settings.FairAllocations {
		l.report.warn(at, "has no effect: %s names the %s", settings.SchedulerClass.Place(l.into), inUse.Title)
		return nil
	}
	return fair.Read(last, l.into, l.report.warn)
}

// allocationsForm tells a Spark pools file from a YARN allocation file. Both have the root
// <allocations>, and YARN also accepts <pool>, <weight> and <schedulingMode>. It returns "" if the
// content could be either.
func allocationsForm(root *xmltree.Element) Form {
	var form Form
	for _, pool := range root.Children {
		if pool.Name != "pool" {
			return FairAllocations
		}
		for _, setting := range pool.Children {
			if slices.Contains(yarnOnlyTags, setting.Name) {
				return FairAllocations
			}
			if setting.Name == "minShare" {
				form = SparkPools
			}
		}
	}
	return form
}

var yarnOnlyTags = []string{
	"queue", "pool", "minResources", "maxResources", "maxChildResources", "maxContainerAllocation", "maxRunningApps", "maxAMShare",
	"schedulingPolicy", "aclSubmitApps", "aclAdministerApps", "allowPreemptionFrom",
	"minSharePreemptionTimeout", "fairSharePreemptionTimeout", "fairSharePreemptionThreshold",
}

// allocationsFormByName goes by the names that YARN and Spark give these files.
func allocationsFormByName(path string) Form {
	switch name := strings.ToLower(filepath.Base(path)); {
	case strings.Contains(name, "fair-scheduler"):
		return FairAllocations
	case strings.Contains(name, "fairscheduler"), strings.Contains(name, "spark"):
		return SparkPools
	}
	return ""
}
