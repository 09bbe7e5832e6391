package hadoopconf

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
)

// allocationFileKey is followed but not kept: its value is a path or an address on the cluster.
var allocationFileKey = settings.FairAllocationFile.Name()

// The files of a configuration directory that are read under either scheduler, in Hadoop's order.
var siteFiles = []string{"core-site.xml", string(settings.YarnSite), string(settings.ResourceTypes), "node-resources.xml"}

// sparkPoolsFile is where Spark looks for pools by default.
const sparkPoolsFile = "fairscheduler.xml"

// readDirectory reads the files that a ResourceManager and Spark would read from dir.
func (l *loader) readDirectory(dir string) error {
	before := l.bytesRead
	l.readMapredSite(dir)
	for _, name := range siteFiles {
		if err := l.readIfPresent(dir, name, ""); err != nil {
			return err
		}
	}
	if err := l.readQueueFile(dir); err != nil {
		return err
	}
	if err := l.readIfPresent(dir, string(settings.SparkDefaults), ""); err != nil {
		return err
	}
	if err := l.readIfPresent(dir, cmp.Or(settings.SparkPoolsFile.Get(l.into), sparkPoolsFile), SparkPools); err != nil {
		return err
	}
	if l.bytesRead == before {
		return input.Place{File: dir}.Errorf("holds no yarn-site.xml, capacity-scheduler.xml, fair-scheduler.xml or spark-defaults.conf; " +
			"pass the directory that does, or name the files")
	}
	return nil
}

// readMapredSite takes only MapReduce's own keys, and never fails, since a ResourceManager does not read the file.
func (l *loader) readMapredSite(dir string) {
	l.onlyMapReduce = true
	defer func() { l.onlyMapReduce = false }()
	if err := l.readIfPresent(dir, string(settings.MapredSite), ""); err != nil {
		l.report.warn(input.Place{File: filepath.Join(dir, string(settings.MapredSite))}, "cannot be read, so MapReduce's defaults apply; pass it by name to see why")
	}
}

// readQueueFile reads the file of the scheduler in use. The other's is often a stale sample.
func (l *loader) readQueueFile(dir string) error {
	fairFile := cmp.Or(settings.FileName(l.raw(allocationFileKey)), string(settings.FairAllocations))
	class := l.schedulerClass()
	queueFile := schedulers.Named(class).Facts().QueueFile
	if class == "" && !exists(dir, string(queueFile)) && !exists(dir, string(settings.YarnSite)) && exists(dir, fairFile) {
		queueFile = settings.FairAllocations // a lone allocation file is meant to be read
	}
	switch {
	case queueFile == settings.FairAllocations && exists(dir, fairFile):
		return l.readFile(filepath.Join(dir, fairFile), FairAllocations)
	case queueFile == settings.FairAllocations:
		l.missingAllocations = filepath.Join(dir, fairFile)
		return nil
	case exists(dir, fairFile):
		l.report.warn(input.Place{File: filepath.Join(dir, fairFile)}, "not read, because %s does not name the Fair Scheduler", settings.SchedulerClass.Name())
	}
	return l.readIfPresent(dir, string(queueFile), "")
}

// schedulerClass returns the scheduler named so far, or "".
func (l *loader) schedulerClass() string {
	key := settings.SchedulerClass.Name()
	if entry, ok := l.given[key]; ok {
		return entry.Value
	}
	class, _ := l.expand(l.properties[key]) // store reports the error
	return strings.TrimSpace(class)
}

func (l *loader) readIfPresent(dir, name string, wanted Form) error {
	if !exists(dir, name) {
		return nil
	}
	return l.readFile(filepath.Join(dir, name), wanted)
}

// exists is also true of a broken link, so that reading it says what is wrong.
func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return !os.IsNotExist(err)
}
