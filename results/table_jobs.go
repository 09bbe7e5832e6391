package results

import (
	"slices"

	"allocbench/internal/doc"
)

// jobRuns is one job of one application over a cell's trials.
type jobRuns struct {
	app                  string
	job                  JobTrial
	firstTask, completed Sample
	reruns               Sample
}

func jobsOf(c *Cell) []*jobRuns {
	var all []*jobRuns
	type identity struct {
		app, repeat int
		name        string
	}
	byIdentity := map[identity]*jobRuns{}
	for t := range c.Trials {
		for a, app := range c.Trials[t].Apps {
			seen := map[string]int{}
			for _, job := range app.Jobs {
				id := identity{a, seen[job.Name], job.Name}
				seen[job.Name]++
				if byIdentity[id] == nil {
					byIdentity[id] = &jobRuns{app: app.Name, job: job}
					all = append(all, byIdentity[id])
				}
				runs := byIdentity[id]
				runs.firstTask.Add(Optional(job.FirstTask))
				runs.completed.Add(Optional(job.Completed))
				runs.reruns.Add(float64(job.Reruns), true)
			}
		}
	}
	for _, runs := range all {
		runs.firstTask.Missing = len(c.Trials) - len(runs.firstTask.Values)
		runs.completed.Missing = len(c.Trials) - len(runs.completed.Values)
	}
	return all
}

// appName is blank where there is only one application to speak of.
func appName(c *Cell, name string) string {
	if !c.IsShared() {
		return ""
	}
	return name
}

func (v view) jobs() doc.Section {
	table := newTable(v.axes, "app", "job", "pool", "tasks", "rerun", "first task", "completed")
	omitted, telling := 0, v.detailed
	for _, c := range v.cells {
		jobs := jobsOf(c)
		shown := jobs[:min(len(jobs), v.rowLimit())]
		omitted += len(jobs) - len(shown)
		// A lone job says little that its application's runtime does not.
		telling = telling || len(jobs) > len(c.Apps) || len(jobs) > 0 && len(c.Published) == 0 && !c.IsShared() ||
			slices.ContainsFunc(jobs, func(j *jobRuns) bool { return !j.completed.Complete() })
		for i, runs := range shown {
			table.Row(v.continued(i, c, appName(c, runs.app), runs.job.Name, runs.job.Pool, doc.Count(runs.job.Tasks),
				unlessZero(runs.reruns.Mean(), amount), meanTime(c, runs.firstTask), meanTime(c, runs.completed))...)
		}
	}
	if !telling {
		return doc.Section{}
	}
	return tableSection("Jobs", "Means, counted from each job's submission.", table, leftOut(omitted))
}

// pools appears where an application's jobs ran in more than one.
func (v view) pools() doc.Section {
	table := newTable(v.axes, "app", "pool", "jobs", "tasks", "first task", "completed")
	for _, c := range v.cells {
		var pools []*jobRuns
		jobs, poolsOfApp := map[*jobRuns]int{}, map[string]int{}
		for _, runs := range jobsOf(c) {
			at := slices.IndexFunc(pools, func(p *jobRuns) bool { return p.app == runs.app && p.job.Pool == runs.job.Pool })
			if at < 0 {
				at, pools = len(pools), append(pools, &jobRuns{app: runs.app, job: JobTrial{Pool: runs.job.Pool}})
				poolsOfApp[runs.app]++
			}
			pool := pools[at]
			jobs[pool]++
			pool.job.Tasks += runs.job.Tasks
			pool.firstTask.Merge(runs.firstTask)
			pool.completed.Merge(runs.completed)
		}
		for i, pool := range slices.DeleteFunc(pools, func(p *jobRuns) bool { return poolsOfApp[p.app] < 2 }) {
			table.Row(v.continued(i, c, appName(c, pool.app), pool.job.Pool, doc.Count(jobs[pool]), doc.Count(pool.job.Tasks),
				meanTime(c, pool.firstTask), meanTime(c, pool.completed))...)
		}
	}
	return tableSection("Pools", "Means over each pool's jobs, counted from their submission.", table)
}
