package spark

import (
	"cmp"
	"fmt"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// addResources gives a container the GPUs and other resources that Spark's keys ask for, unless it has
// an amount of its own. Spark leaves out a type that YARN does not know; the notes name those.
func addResources(size cluster.Resources, keys settings.SparkResources, extras cluster.Extras, v *settings.Values) (_ cluster.Resources, notes []string) {
	amounts := size.Array()
	add := func(key *settings.Key[int], scope, name string) {
		amount := key.Get(v, scope)
		if slot := slices.Index(extras, name); slot >= 0 && slot < cluster.MaxExtras {
			amounts[2+slot] = cmp.Or(amounts[2+slot], int64(amount))
		} else if amount > 0 {
			notes = append(notes, fmt.Sprintf("%s had no effect: the cluster has no resource type %s, so Spark asks YARN for none", key.Name(scope), name))
		}
	}
	if keys.Spark != nil { // only these two of Spark's own resources reach YARN
		add(keys.Spark, "gpu", settings.SparkGPUName.Get(v))
		add(keys.Spark, "fpga", settings.SparkFPGAName.Get(v))
	}
	for _, scope := range keys.YARN.Scopes(v) {
		add(keys.YARN, scope[0], scope[0])
	}
	return cluster.FromArray(amounts), notes
}

// slots returns how many tasks an executor runs at once: as many as its scarcest resource allows.
func slots(cores int64, v *settings.Values) (int, error) {
	cpus := settings.SparkTaskCPUs
	count := int(cores) / cpus.Get(v)
	if count < 1 {
		return 0, cpus.Place(v).Errorf("spark.task.cpus is %d but an executor has %d cores; raise spark.executor.cores", cpus.Get(v), cores)
	}
	ofTask, ofExecutor := settings.SparkTaskResource, settings.SparkExecutorResources.Spark
	for _, scope := range ofTask.Scopes(v) {
		need, has := ofTask.Get(v, scope...), ofExecutor.Get(v, scope...)
		switch {
		case need >= 1:
			count = min(count, has/int(need))
		case need > 0: // tasks share one
			count = min(count, has*int(min(1/need, float64(count))))
		}
		if count < 1 {
			return 0, ofTask.Place(v, scope...).Errorf("%s is %v but an executor has %d; raise %s", ofTask.Name(scope...), need, has, ofExecutor.Name(scope...))
		}
	}
	return count, nil
}
