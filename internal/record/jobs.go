package record

import "slices"

// JobSummary is one job of an application, or all the jobs of one of its pools, over a cell's trials.
type JobSummary struct {
	App, Name, Pool              string // Name is empty for a pool
	Jobs, Tasks                  int
	FirstTask, Completed, Reruns Sample
}

// Jobs summarises each job. One that a trial never submitted counts as missing there.
func (c *Cell) Jobs() []*JobSummary {
	type key struct {
		app, repeat int
		name        string
	}
	var jobs []*JobSummary
	byKey := map[key]*JobSummary{}
	for t := range c.Trials {
		for a, app := range c.Trials[t].Apps {
			seen := map[string]int{}
			for _, job := range app.Jobs {
				k := key{a, seen[job.Name], job.Name}
				seen[job.Name]++
				if byKey[k] == nil {
					byKey[k] = &JobSummary{App: app.Name, Name: job.Name, Pool: job.Pool, Jobs: 1, Tasks: job.Tasks}
					jobs = append(jobs, byKey[k])
				}
				byKey[k].FirstTask.add(Optional(job.FirstTask))
				byKey[k].Completed.add(Optional(job.Completed))
				byKey[k].Reruns.add(float64(job.Reruns), true)
			}
		}
	}
	for _, job := range jobs {
		job.FirstTask.Missing = len(c.Trials) - len(job.FirstTask.Values)
		job.Completed.Missing = len(c.Trials) - len(job.Completed.Values)
	}
	return jobs
}

// Pools adds up the jobs of each pool, for the applications that used more than one.
func (c *Cell) Pools() []*JobSummary {
	var pools []*JobSummary
	poolsOfApp := map[string]int{}
	for _, job := range c.Jobs() {
		at := slices.IndexFunc(pools, func(p *JobSummary) bool { return p.App == job.App && p.Pool == job.Pool })
		if at < 0 {
			at, pools = len(pools), append(pools, &JobSummary{App: job.App, Pool: job.Pool})
			poolsOfApp[job.App]++
		}
		pool := pools[at]
		pool.Jobs++
		pool.Tasks += job.Tasks
		pool.FirstTask.merge(job.FirstTask)
		pool.Completed.merge(job.Completed)
	}
	return slices.DeleteFunc(pools, func(p *JobSummary) bool { return poolsOfApp[p.App] < 2 })
}
