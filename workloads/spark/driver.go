package spark

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"allocbench/internal/driver"
	"allocbench/internal/reason"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Name is how a scenario chooses this driver.
const Name = "spark"

// Driver implements [driver.Driver].
type Driver struct{}

func (Driver) Traits() driver.Traits {
	return driver.Traits{Name: Name, Prefixes: []string{"spark.", "benchrun.spark."}, Jobs: true, StartsEarly: true}
}

func (Driver) Check(group *scenario.App, _ *scenario.Scenario, _ *settings.Values) error {
	if group.Master != nil {
		return group.PlaceOf("master").Errorf("Spark sizes its own master; remove this, and set spark.yarn.am.memory")
	}
	for _, job := range group.Jobs {
		if job.Tasks == 0 || max(job.At, job.TaskTime) == scenario.Forever {
			return job.PlaceOf().Errorf("a job needs a count of tasks, and its times cannot be forever")
		}
	}
	return nil
}

func (Driver) NeedsCount(group *scenario.App, v *settings.Values) bool {
	return !settings.SparkExecutors.IsSet(v) && len(group.Jobs) == 0
}

func (Driver) Resolve(g driver.Group) (driver.Shape, error) {
	app := App{Spec: g.Spec, Input: g.InputNodes(), Extras: g.Extras}
	for i, job := range g.Jobs {
		app.Jobs = append(app.Jobs, JobSpec{
			Name: cmp.Or(job.Name, fmt.Sprint("job", i+1)), At: time.Duration(job.At),
			Tasks: job.Tasks, TaskTime: time.Duration(job.TaskTime), Pool: job.Pool, DataFrame: job.DataFrame,
		})
	}
	shape, err := Resolve(app, g.Settings)
	heap := settings.SparkExecutor.Memory
	request := reason.Request{
		Noun: "an executor", Size: shape.Executor, Heap: cmp.Or(g.Spec.Size.Memory, heap.Get(g.Settings)),
		HeapKey: heap.Name(), VCoresKey: settings.SparkExecutor.Cores.Name(), QueueKey: settings.SparkQueue.Name(),
	}
	if !settings.SparkDynamic.Get(g.Settings) {
		request.CountKey = settings.SparkExecutors.Name()
	}
	return driver.Shape{
		Request: request, Master: shape.Master, Most: shape.Executors,
		// Only what dynamic allocation adds names hosts, and its largest step is half of that.
		Unsettled: g.UnsettledInput((shape.Executors - shape.Initial) / 2),
		New: func(spec workloads.Spec, random *rand.Rand) (workloads.Application, error) {
			app := app
			if app.Spec = spec; !shape.Master.IsZero() {
				app.MasterStart = driver.Jitter(settings.SparkMasterStart, g.Settings, random)
			}
			return New(app, g.Settings)
		},
	}, err
}
