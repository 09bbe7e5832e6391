package spark

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"allocbench/internal/settings"
)

const defaultPool = "default"

// pool is a group of jobs that shares the application's task slots with other groups. Under
// spark.scheduler.mode FIFO there is only one, and it is FIFO.
type pool struct {
	name             string
	fair             bool
	weight, minShare int
	running          int // tasks
}

// offerOrder compares two stages: the smaller is offered slots first.
func offerOrder(a, b *stage) int {
	switch {
	case a.pool != b.pool:
		return comparePools(a.pool, b.pool)
	case a.pool.fair:
		return cmp.Or(cmp.Compare(a.running, b.running), cmp.Compare(a.name, b.name))
	default:
		return cmp.Compare(a.id, b.id)
	}
}

func comparePools(a, b *pool) int {
	aShort, bShort := a.running < a.minShare, b.running < b.minShare
	aShare, bShare := a.weight, b.weight
	switch {
	case aShort && bShort:
		aShare, bShare = a.minShare, b.minShare
	case aShort:
		return -1
	case bShort:
		return 1
	}
	// Negated and swapped, so that the NaN of an empty pool of weight 0 sorts last, as in Java.
	use := cmp.Compare(-float64(b.running)/float64(bShare), -float64(a.running)/float64(aShare))
	return cmp.Or(use, cmp.Compare(a.name, b.name))
}

// pools reads the pools from the settings.
type pools struct{ v *settings.Values }

func (p pools) fair() bool { return settings.SparkSchedulerMode.Get(p.v) == "FAIR" }

// poolOf returns the pool that a job runs in.
func (p pools) poolOf(job JobSpec) string {
	switch {
	case !p.fair():
		return defaultPool
	case job.DataFrame:
		return cmp.Or(settings.SparkPool.Get(p.v), job.Pool, defaultPool)
	default:
		return cmp.Or(job.Pool, defaultPool)
	}
}

func (p pools) newPool(name string) *pool {
	return &pool{
		name: name, fair: p.fair() && settings.SparkPoolMode.Get(p.v, name) == "FAIR",
		weight: settings.SparkPoolWeight.Get(p.v, name), minShare: settings.SparkPoolMinShare.Get(p.v, name),
	}
}

func (p pools) defined() []string {
	return slices.Concat(slices.Concat(
		settings.SparkPoolMode.Scopes(p.v), settings.SparkPoolWeight.Scopes(p.v), settings.SparkPoolMinShare.Scopes(p.v))...)
}

// notes says which of the pool settings do less than their user is likely to expect.
func (p pools) notes(jobs []JobSpec) []string {
	defined, configured := p.defined(), settings.SparkPool.Get(p.v)
	named := settings.SparkPoolsFile.IsSet(p.v)
	if len(defined) == 0 && configured == "" && !named && !slices.ContainsFunc(jobs, func(job JobSpec) bool { return job.Pool != "" }) {
		return nil
	}
	notes := []string{"Spark pools only share task slots inside one application and never obtain containers; " +
		"between applications only the YARN queue (spark.yarn.queue) counts"}
	if !p.fair() {
		return append(notes, "the pools and spark.scheduler.pool had no effect: spark.scheduler.mode is FIFO; set it to FAIR")
	}
	if named && len(defined) == 0 {
		notes = append(notes, "the file that spark.scheduler.allocation.file names was not read; give it with --conf")
	}
	var ignoring, overridden, unknown []string
	for _, job := range jobs {
		name := p.poolOf(job)
		switch {
		case configured != "" && name != configured && job.Pool == "":
			ignoring = append(ignoring, job.Name)
		case job.Pool != "" && name != job.Pool:
			overridden = append(overridden, job.Name)
		}
		if name != defaultPool && !slices.Contains(defined, name) && !slices.Contains(unknown, name) {
			unknown = append(unknown, name)
		}
	}
	if ignoring != nil {
		notes = append(notes, fmt.Sprintf("spark.scheduler.pool=%s had no effect on %s: an RDD job runs in the default pool "+
			"unless its thread calls setLocalProperty", configured, some(ignoring)))
	}
	if overridden != nil {
		notes = append(notes, fmt.Sprintf("spark.scheduler.pool=%s overrode the pool set on the thread of %s, as it does for DataFrame jobs",
			configured, some(overridden)))
	}
	if unknown != nil {
		notes = append(notes, "no pools file defines "+some(unknown)+", so Spark uses FIFO, weight 1 and minShare 0")
	}
	for _, scope := range settings.SparkPoolUnreadable.Scopes(p.v) {
		notes = append(notes, fmt.Sprintf("%s: Spark cannot read %s of pool %s and uses the default",
			settings.SparkPoolUnreadable.Place(p.v, scope...), some(settings.SparkPoolUnreadable.Get(p.v, scope...)), scope[0]))
	}
	return notes
}

// some lists the first few names.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
