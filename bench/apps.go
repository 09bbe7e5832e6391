package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/workloads"
	"allocbench/workloads/spark"
)

// MaxApps is the most applications that a scenario can list. A trace can hold many more.
const MaxApps = 10_000

const (
	defaultUser  = "user"
	defaultSleep = time.Second
)

// application is one of a group's applications, with all but its count of containers settled.
type application struct {
	workloads.Spec
	group    *App
	driver   string
	settings Settings // its own
	jobs     []spark.JobSpec
}

// listApps expands the scenario's groups of applications.
func (c *Cell) listApps() error {
	groups := c.Scenario.Apps
	if !slices.ContainsFunc(groups, func(a App) bool { return !a.Background }) && c.Scenario.Trace == nil {
		groups = append(slices.Clone(groups), App{})
	}
	named := map[string]bool{}
	for g := range groups {
		group := &groups[g]
		first, err := c.firstOf(group)
		if err != nil {
			return err
		}
		count := max(1, group.Count)
		if len(c.apps)+count > MaxApps {
			return group.at("count").Errorf("more than the limit of %d applications; replay that many as a trace", MaxApps)
		}
		if float64(group.Submit)+float64(group.Every)*float64(count) > float64(MaxDuration) {
			return group.at("every", "submit").Errorf("applications have to be submitted within 5 years")
		}
		for i := range count {
			app := first.nth(i, len(c.apps))
			if named[app.Name] {
				return group.at("name").Errorf("two applications are named %.80q; rename one", app.Name)
			}
			named[app.Name] = true
			c.apps = append(c.apps, app)
		}
	}
	return nil
}

// nth returns the application at index i of its group, and at index overall in the scenario.
func (a application) nth(i, overall int) application {
	switch group := a.group; {
	case group.Name == "":
		a.Name = "app" + strconv.Itoa(overall+1)
	case group.Count > 1:
		a.Name = group.Name + strconv.Itoa(i+1)
	default:
		a.Name = group.Name
	}
	queues, users := a.group.Queue, a.group.User
	if len(queues) > 0 {
		a.Queue = queues[i%len(queues)]
	}
	if len(users) > 0 {
		a.User = users[i/max(1, len(queues))%len(users)]
	}
	a.At += time.Duration(i) * time.Duration(a.group.Every)
	return a
}

// firstOf returns what a group's applications have in common.
func (c *Cell) firstOf(group *App) (application, error) {
	app := application{group: group, settings: group.Settings}
	app.Submission = workloads.Submission{
		User: defaultUser, Groups: group.Groups, Priority: group.Priority, Label: group.Label,
		At: time.Duration(group.Submit), Background: group.Background,
	}
	var err error
	if app.driver, err = c.driverOf(group); err != nil {
		return app, err
	}
	if app.Size, err = c.Extras.Resources(cluster.MB(group.Memory), group.VCores, group.Resources); err != nil {
		return app, group.at("resources").Errorf("%w", err)
	}
	if app.driver != Spark {
		app.Size = orSmallest(app.Size)
	}
	if master := group.Master; master != nil {
		app.Master = orSmallest(cluster.Resources{Memory: cluster.MB(master.Memory), VCores: master.VCores})
		app.MasterStart = time.Duration(master.Start)
	}
	for _, node := range group.Prefer {
		if node >= len(c.Nodes) {
			return app, group.at("prefer").Errorf("there is no node %d; they are numbered from 0 to %d", node, len(c.Nodes)-1)
		}
		app.Prefer = append(app.Prefer, cluster.NodeID(node))
	}
	if app.Strict = group.Strict; app.Strict && len(app.Prefer) == 0 {
		return app, group.at("strict").Errorf("strict needs the nodes to insist on; list them under prefer")
	}
	for i, job := range group.Jobs {
		if job.Tasks == 0 || max(job.At, job.TaskTime) == Forever {
			return app, job.at().Errorf("a job needs a count of tasks, and its times cannot be forever")
		}
		app.jobs = append(app.jobs, spark.JobSpec{
			Name: cmp.Or(job.Name, fmt.Sprint("job", i+1)), At: time.Duration(job.At),
			Tasks: job.Tasks, TaskTime: time.Duration(job.TaskTime), Pool: job.Pool, DataFrame: job.DataFrame,
		})
	}
	switch {
	case group.Sleep != nil:
		app.Sleep = time.Duration(*group.Sleep)
	case group.Background:
		app.Sleep = workloads.Never
	case len(group.Jobs) == 0:
		app.Sleep = defaultSleep
	}
	return app, nil
}

// orSmallest gives a container 1 GB and one vcore, where it has no size of its own.
func orSmallest(size cluster.Resources) cluster.Resources {
	size.Memory, size.VCores = cmp.Or(size.Memory, 1024), cmp.Or(size.VCores, 1)
	return size
}

func isSparkSetting(s Setting) bool {
	return strings.HasPrefix(s.Key, "spark.") || strings.HasPrefix(s.Key, "benchrun.spark.")
}

// driverOf chooses a group's driver, and refuses the keys that this driver would ignore.
func (c *Cell) driverOf(group *App) (string, error) {
	driver := Plain
	switch {
	case group.Driver != "":
		var err error
		if driver, err = choose("driver", group.Driver, Plain, Spark, Churn); err != nil {
			return "", group.at("driver").Errorf("%w", err)
		}
	case len(group.Settings) > 0 || len(group.Jobs) > 0,
		group.Master == nil && slices.ContainsFunc(c.Settings.Entries(), isSparkSetting):
		driver = Spark
	}
	for _, setting := range group.Settings {
		if !isSparkSetting(setting) {
			return "", setting.Place.Errorf("an application's own settings are Spark's; move %.80q to the scenario's settings", setting.Key)
		}
	}
	switch {
	case driver != Spark && (len(group.Jobs) > 0 || len(group.Settings) > 0):
		return "", group.at("driver").Errorf("the %s driver has no jobs or settings; use the spark driver, or remove them", driver)
	case driver == Spark && group.Master != nil:
		return "", group.at("master").Errorf("Spark sizes its own master; remove this, and set spark.yarn.am.memory")
	case driver != Churn && group.Fill > 0:
		return "", group.at("fill").Errorf("only the churn driver takes a fill; remove it")
	case driver == Churn && !c.Steady():
		return "", group.at("driver").Errorf("the churn driver never finishes, so it needs a window to measure; add one")
	case driver == Churn && group.Containers != nil:
		return "", group.at("containers").Errorf("the churn driver holds a share of the cluster; give a fill instead")
	case driver == Churn && (len(c.Scenario.Events) > 0 || settings.MonitorEnable.Get(c.Settings)):
		return "", group.at("driver").Errorf("the churn driver cannot lose containers; remove the events and turn preemption off")
	}
	return driver, nil
}

// values returns the settings as the application sees them.
func (a *application) values(common *settings.Values) (*settings.Values, error) {
	if len(a.settings) == 0 {
		return common, nil
	}
	own := common.Clone()
	return own, a.settings.applyTo(own)
}

// containerCounts returns the counts that give one cell each, or a lone 0 if every application has its own.
func (c *Cell) containerCounts() ([]int, error) {
	open, needed := false, false
	for i := range c.apps {
		app := &c.apps[i]
		if app.group.Containers != nil || app.driver == Churn {
			continue
		}
		values, err := app.values(c.Settings)
		if err != nil {
			return nil, err
		}
		open = true
		needed = needed || app.driver != Spark || !settings.SparkExecutors.IsSet(values) && len(app.jobs) == 0
	}
	switch given := c.Scenario.Containers; {
	case len(given) > 0 && !open:
		return nil, c.Scenario.at("containers").Errorf("no application takes this count, since each has its own; remove one or the other")
	case len(given) > 0:
		return distinct(given), nil
	case needed:
		return []int{2, 20, 50, 100}, nil
	}
	return []int{0}, nil
}
