package results

import (
	"fmt"
	"slices"

	"allocbench/results/doc"
)

// applications has a table of counts, unless every application simply got what it asked for, and
// one of times.
func (v view) applications() doc.Section {
	if !slices.ContainsFunc(v.cells, (*Cell).IsShared) {
		return doc.Section{}
	}
	cells := Where(v.cells, (*Cell).IsRequest)
	section := doc.NewSection("Applications")
	if anyApp(cells, func(app *AppTrial) bool { return app.Granted != app.Requested || app.Killed > 0 }) {
		section.Add(doc.Text("Granted includes replacements for killed containers. Held is what it had at its end."),
			v.appCounts(cells).WithoutBlankColumns().Block())
	}
	var remarks remarks
	omitted := 0
	for _, c := range Where(cells, (*Cell).IsShared) {
		omitted += len(c.Apps) - len(v.shownApps(c))
		if _, alike := c.TypicalTrial(); alike < len(c.Trials) {
			remarks.add(c, fmt.Sprintf("The counts are those of %d of %d trials; the rest ended otherwise.", alike, len(c.Trials)))
		}
		remarks.addApps(c)
	}
	section.Add(tableSection("", "Means. The first ask and runtime count from submission, and grants from the first ask.",
		v.appTimes(cells), leftOut(omitted), doc.List(remarks.list(v.cells)...)).Blocks...)
	return section
}

func (v view) shownApps(c *Cell) []AppSummary { return c.Apps[:min(len(c.Apps), v.rowLimit())] }

func (v view) appCounts(cells []*Cell) *doc.Table {
	severalQueues := anyApp(cells, func(app *AppTrial) bool { return app.Queue != cells[0].Apps[0].Queue })
	table := v.axes.table("app", "queue", "requested", "granted", "held", "killed", "limited by")
	for _, c := range cells {
		for i, app := range v.shownApps(c) {
			if !severalQueues {
				app.Queue = ""
			}
			table.Row(v.continued(i, c, app.Name, app.Queue, doc.Count(app.Requested), doc.Count(app.Granted), doc.Count(app.Held),
				unlessZero(app.Killed, doc.Count), causeText(app.LimitedBy))...)
		}
	}
	return table
}

// appTimes leaves out the columns that would say nothing.
func (v view) appTimes(cells []*Cell) *doc.Table {
	header, timings := []string{"app"}, []Timing{}
	column := func(name string, timing Timing, telling func(*AppTrial) bool) {
		if anyApp(cells, telling) {
			header, timings = append(header, name), append(timings, timing)
		}
	}
	column("first ask", firstAsk, func(app *AppTrial) bool { return app.AskedAt == nil || *firstAsk(app) > noticeable })
	column("first grant", FirstGrant, func(*AppTrial) bool { return true })
	column("full allocation", FullAllocation, func(app *AppTrial) bool { return app.FullAllocation != nil })
	column("runtime", Runtime, func(app *AppTrial) bool { return app.Runtime != nil })
	table := v.axes.table(header...)
	for _, c := range cells {
		for i, app := range v.shownApps(c) {
			row := v.continued(i, c, app.Name)
			for _, timing := range timings {
				row = append(row, c.meanTime(c.appTimes(i, timing)))
			}
			table.Row(row...)
		}
	}
	return table
}

// noticeable is the shortest delay before an application starts that is worth a mention.
const noticeable Seconds = 1

// firstAsk counts from submission, so it covers activation and the master's start.
func firstAsk(app *AppTrial) *Seconds {
	if app.AskedAt == nil {
		return nil
	}
	return new(*app.AskedAt - app.SubmittedAt)
}

func anyApp(cells []*Cell, test func(*AppTrial) bool) bool {
	return slices.ContainsFunc(cells, func(c *Cell) bool {
		return c.anyTrial(func(t *Trial) bool {
			return slices.ContainsFunc(t.Apps, func(app AppTrial) bool { return test(&app) })
		})
	})
}

// continued is row number i of a cell's rows: only the first repeats the cell's name.
func (v view) continued(i int, c *Cell, rest ...string) []string {
	if i == 0 {
		return v.axes.row(c, rest...)
	}
	return append(make([]string, len(v.axes)), rest...)
}

// jobRuns is one job of one application over a cell's trials.
type jobRuns struct {
	app                  string
	job                  Job
	firstTask, completed Sample
	reruns               Sample
}

func (c *Cell) jobs() []*jobRuns {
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
				runs.firstTask.add(optional(job.FirstTask))
				runs.completed.add(optional(job.Completed))
				runs.reruns.add(float64(job.Reruns), true)
			}
		}
	}
	for _, runs := range all {
		runs.firstTask.Missing = len(c.Trials) - len(runs.firstTask.Values)
		runs.completed.Missing = len(c.Trials) - len(runs.completed.Values)
	}
	return all
}

// meanTime writes the mean of times sampled from the cell's trials.
func (c *Cell) meanTime(sample Sample) string {
	return Measure{IsTime: true, Of: func(*Cell) Sample { return sample }}.mean(c)
}

// appName is blank where there is only one application to speak of.
func (c *Cell) appName(name string) string {
	if !c.IsShared() {
		return ""
	}
	return name
}

func (v view) jobs() doc.Section {
	table := v.axes.table("app", "job", "pool", "tasks", "rerun", "first task", "completed")
	omitted, telling := 0, v.detailed
	for _, c := range v.cells {
		jobs := c.jobs()
		shown := jobs[:min(len(jobs), v.rowLimit())]
		omitted += len(jobs) - len(shown)
		// A lone job says little that its application's runtime does not.
		telling = telling || len(jobs) > len(c.Apps) || len(jobs) > 0 && len(c.Published) == 0 && !c.IsShared() ||
			slices.ContainsFunc(jobs, func(j *jobRuns) bool { return !j.completed.Complete() })
		for i, runs := range shown {
			table.Row(v.continued(i, c, c.appName(runs.app), runs.job.Name, runs.job.Pool, doc.Count(runs.job.Tasks),
				unlessZero(runs.reruns.Mean(), amount), c.meanTime(runs.firstTask), c.meanTime(runs.completed))...)
		}
	}
	if !telling {
		return doc.Section{}
	}
	return tableSection("Jobs", "Means, counted from each job's submission.", table, leftOut(omitted))
}

// pools appears where an application's jobs ran in more than one.
func (v view) pools() doc.Section {
	table := v.axes.table("app", "pool", "jobs", "tasks", "first task", "completed")
	for _, c := range v.cells {
		var pools []*jobRuns
		jobs, poolsOfApp := map[*jobRuns]int{}, map[string]int{}
		for _, runs := range c.jobs() {
			at := slices.IndexFunc(pools, func(p *jobRuns) bool { return p.app == runs.app && p.job.Pool == runs.job.Pool })
			if at < 0 {
				at, pools = len(pools), append(pools, &jobRuns{app: runs.app, job: Job{Pool: runs.job.Pool}})
				poolsOfApp[runs.app]++
			}
			pool := pools[at]
			jobs[pool]++
			pool.job.Tasks += runs.job.Tasks
			pool.firstTask.merge(runs.firstTask)
			pool.completed.merge(runs.completed)
		}
		for i, pool := range slices.DeleteFunc(pools, func(p *jobRuns) bool { return poolsOfApp[p.app] < 2 }) {
			table.Row(v.continued(i, c, c.appName(pool.app), pool.job.Pool, doc.Count(jobs[pool]), doc.Count(pool.job.Tasks),
				c.meanTime(pool.firstTask), c.meanTime(pool.completed))...)
		}
	}
	return tableSection("Pools", "Means over each pool's jobs, counted from their submission.", table)
}
