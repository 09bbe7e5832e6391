package spark

import (
	"cmp"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Limits on one application.
const (
	MaxJobs  = 10_000
	MaxTasks = 10_000_000 // over all its jobs
)

// JobSpec is one stage of tasks that sleep.
type JobSpec struct {
	Name     string
	At       time.Duration // when it is submitted, counted from the opening of the registration gate
	Tasks    int
	TaskTime time.Duration
	Pool     string // spark.scheduler.pool as set on the submitting thread
	// DataFrame marks a DataFrame or SQL action. Unlike an RDD action, it takes its pool from the
	// application's settings if they name one.
	DataFrame bool
}

// Shape is what an application will ask YARN for. Sizes include overhead and are not yet rounded.
type Shape struct {
	Master   cluster.Resources // zero if unmanaged
	Executor cluster.Resources
	Slots    int // tasks that an executor runs at once
	Initial  int // executors asked for at the start
	// Executors makes a full allocation. Under dynamic allocation it is what the largest job calls
	// for, within the limits.
	Executors int
}

// Resolve returns what [New] would ask for, or its error.
func Resolve(spec workloads.Spec, jobs []JobSpec, v *settings.Values) (Shape, error) {
	if err := checkJobs(jobs); err != nil {
		return Shape{}, err
	}
	s := Shape{Master: masterSize(v), Executor: executorSize(spec.Size, v)}
	if s.Slots = int(s.Executor.VCores) / settings.SparkTaskCPUs.Get(v); s.Slots < 1 {
		return Shape{}, settings.SparkTaskCPUs.Place(v).Errorf("spark.task.cpus is %d but an executor has %d cores; raise spark.executor.cores",
			settings.SparkTaskCPUs.Get(v), s.Executor.VCores)
	}
	d, err := newDynamicConfig(v)
	if err != nil {
		return Shape{}, err
	}
	if d == nil {
		s.Initial = cmp.Or(spec.Requested, settings.SparkExecutors.Get(v))
		if s.Executors = s.Initial; s.Initial < 1 {
			return Shape{}, settings.SparkExecutors.Place(v).Errorf("spark.executor.instances must be at least 1 without dynamic allocation")
		}
		return s, nil
	}
	s.Initial = max(d.min, settings.SparkDynamicInitial.Get(v), cmp.Or(spec.Requested, settings.SparkExecutors.GetOr(v, 0)))
	s.Executors = s.Initial
	for _, job := range jobs {
		s.Executors = max(s.Executors, min(d.need(job.Tasks, s.Slots), d.max))
	}
	switch {
	case s.Initial > d.max:
		return Shape{}, settings.SparkDynamicMax.Place(v).Errorf(
			"Spark refuses to start with %d executors when spark.dynamicAllocation.maxExecutors is %d; ask for fewer or raise it", s.Initial, d.max)
	case s.Executors == 0:
		return Shape{}, settings.SparkDynamic.Place(v).Errorf(
			"with dynamic allocation and no jobs Spark asks for no executors; give --containers, or jobs in a scenario")
	}
	return s, nil
}

func checkJobs(jobs []JobSpec) error {
	if len(jobs) > MaxJobs {
		return input.Errorf("%d jobs are more than the limit of %d for one application", len(jobs), MaxJobs)
	}
	tasks := 0
	for _, job := range jobs {
		switch {
		case job.Tasks < 1:
			return input.Errorf("job %q needs at least 1 task", job.Name)
		case job.Tasks > MaxTasks-tasks:
			return input.Errorf("job %q takes its application past the limit of %d tasks", job.Name, MaxTasks)
		case min(job.At, job.TaskTime) < 0 || max(job.At, job.TaskTime) > settings.Forever:
			return input.Errorf("job %q needs a submission time and a task time from 0 to 50 years", job.Name)
		}
		tasks += job.Tasks
	}
	return nil
}

func isClusterMode(v *settings.Values) bool { return settings.SparkDeployMode.Get(v) == "cluster" }

func masterSize(v *settings.Values) cluster.Resources {
	if isClusterMode(v) {
		heap := settings.SparkDriver.Memory.Get(v)
		return cluster.Resources{
			Memory: heap + overhead(heap, settings.SparkDriver, settings.SparkDriverOverhead, v),
			VCores: int64(settings.SparkDriver.Cores.Get(v)),
		}
	}
	if settings.SparkUnmanagedMaster.Get(v) {
		return cluster.Resources{}
	}
	heap := settings.SparkMaster.Memory.Get(v)
	usual := max(share(heap, settings.SparkOverheadFactor), settings.SparkMinOverhead)
	return cluster.Resources{
		Memory: heap + settings.SparkMaster.Overhead.GetOr(v, usual),
		VCores: int64(settings.SparkMaster.Cores.Get(v)),
	}
}

func executorSize(size cluster.Resources, v *settings.Values) cluster.Resources {
	size.VCores = cmp.Or(size.VCores, int64(settings.SparkExecutor.Cores.Get(v)))
	size.Memory = cmp.Or(size.Memory, settings.SparkExecutor.Memory.Get(v))
	size.Memory += overhead(size.Memory, settings.SparkExecutor, settings.SparkExecutorOverhead, v)
	if settings.SparkOffHeapEnabled.Get(v) {
		size.Memory += settings.SparkOffHeapSize.Get(v)
	}
	if settings.SparkIsPython.Get(v) {
		size.Memory += settings.SparkPythonMemory.Get(v)
	}
	return size
}

func overhead(heap cluster.MB, container settings.SparkContainer, keys settings.SparkOverhead, v *settings.Values) cluster.MB {
	usual := max(share(heap, keys.Factor.Get(v)), keys.Min.Get(v))
	return container.Overhead.GetOr(v, keys.Legacy.GetOr(v, usual))
}

func share(heap cluster.MB, factor float64) cluster.MB { return cluster.MB(float64(heap) * factor) }
