package bench

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/workloads"
	"allocbench/workloads/churn"
	"allocbench/workloads/plain"
	"allocbench/workloads/spark"
)

// The drivers that can run an application.
const (
	Plain = "plain"
	Spark = "spark"
	Churn = "churn"
)

// MaxContainers is the most containers that the listed applications can ask for between them.
const MaxContainers = 10_000_000

func (a *App) fill() float64 { return cmp.Or(float64(a.Fill), 0.95) }

// demand is what the listed applications need between them.
type demand struct {
	largest        cluster.Resources
	containers     int
	workSeconds    float64 // if they worked one after another
	lastSubmission time.Duration
}

// startApps returns the listed applications, new for one trial.
func (c *Cell) startApps(seed uint64) ([]workloads.Application, demand, error) {
	var (
		total demand
		apps  []workloads.Application
		start starter
	)
	random := rand.New(rand.NewPCG(seed, uint64(len(c.apps))))
	for i := range c.apps {
		app := &c.apps[i]
		if i == 0 || app.group != c.apps[i-1].group {
			var err error
			if start, err = c.starter(app, &total, random); err != nil {
				return nil, total, err
			}
		}
		started, err := start(app.Spec)
		if err != nil {
			return nil, total, err
		}
		apps = append(apps, started)
		total.lastSubmission = max(total.lastSubmission, app.At)
	}
	return apps, total, nil
}

// starter makes the applications of one group.
type starter func(workloads.Spec) (workloads.Application, error)

// starter checks the group that begins with first, and adds it to total.
func (c *Cell) starter(first *application, total *demand, random *rand.Rand) (starter, error) {
	group, count := first.group, max(1, first.group.Count)
	values, err := first.values(c.Settings)
	if err != nil {
		return nil, err
	}
	spec := first.Spec
	if spec.Requested = c.Containers; group.Containers != nil {
		spec.Requested = *group.Containers
	}
	taskName, task, master, most, wave := "a container", spec.Size, spec.Master, spec.Requested, 0
	switch first.driver {
	case Spark:
		shape, err := spark.Resolve(spec, first.jobs, values)
		if err != nil {
			return nil, err
		}
		taskName, task, master, most = "an executor, overhead included,", shape.Executor, shape.Master, shape.Executors
	case Churn:
		spec.Requested, wave = churn.Split(c.slots(task, values), count, group.fill())
		most = spec.Requested + wave
	}
	if err := cmp.Or(c.checkFit(taskName, task, group.at("memory", "vcores", "resources")), c.checkFit("a master", master, group.at("master"))); err != nil {
		return nil, err
	}
	if total.containers += most * count; total.containers > MaxContainers {
		return nil, group.at("containers", "count").Errorf("the applications ask for more than the limit of %d containers in all", MaxContainers)
	}
	total.largest = total.largest.Max(task).Max(master)
	total.workSeconds += float64(count) * first.workSeconds()

	return func(own workloads.Spec) (workloads.Application, error) {
		own.Requested = spec.Requested
		switch first.driver {
		case Spark:
			own.MasterStart = spark.MasterJitter(values, random)
			return spark.New(own, first.jobs, values)
		case Churn:
			own.Sleep = time.Duration(c.Scenario.Warmup) * 3 / 4
			return churn.New(own, wave), nil
		}
		return plain.New(own, settings.PlainPollInterval.Get(values)), nil
	}, nil
}

// workSeconds is the longest that the application can work, even with one task at a time.
func (a *application) workSeconds() (seconds float64) {
	if a.Sleep < workloads.Never {
		seconds = a.Sleep.Seconds()
	}
	for _, job := range a.jobs {
		seconds += job.At.Seconds() + float64(job.Tasks)*job.TaskTime.Seconds()
	}
	return seconds + a.MasterStart.Seconds()
}

// checkFit refuses a container that no node could hold.
func (c *Cell) checkFit(what string, size cluster.Resources, at input.Place) error {
	nodes := c.allNodes()
	if slices.ContainsFunc(nodes, func(node cluster.NodeSpec) bool { return size.FitsIn(node.Size) }) {
		return nil
	}
	if at.File == "" && len(c.Scenario.Nodes) > 0 {
		at = c.Scenario.Nodes[0].at("memory", "vcores")
	}
	largest := slices.MaxFunc(nodes, func(a, b cluster.NodeSpec) int { return cmp.Compare(a.Size.Memory, b.Size.Memory) })
	return at.Errorf("%s of %s fits on no node (the largest has %s); ask for less, or make the nodes larger",
		what, c.Extras.Describe(size), c.Extras.Describe(largest.Size))
}

// slots counts the containers of one size that the empty cluster holds.
func (c *Cell) slots(size cluster.Resources, values *settings.Values) (slots int) {
	step := max(1, settings.MinimumAllocationMB.Get(values))
	size.Memory = (size.Memory + step - 1) / step * step
	for _, node := range c.Nodes {
		fit, has := int64(node.Size.Memory/size.Memory), node.Size.Array()
		for dimension, needs := range size.Array() {
			if needs > 0 {
				fit = min(fit, has[dimension]/needs)
			}
		}
		slots += int(fit)
	}
	return slots
}
