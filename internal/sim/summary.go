package sim

import (
	"maps"
	"slices"
	"time"

	"allocbench/results"
	"allocbench/workloads"
)

func (w *world) summarize() results.Trial {
	w.gatherDesks()
	for _, a := range w.liveApps() {
		a.countSkippedPolls(w.cursor)
		if !a.Background {
			a.collectRest()
			a.noteLimit()
			a.endWaits(w.now)
			a.fileUnderQueue()
		}
	}
	t := &w.tally
	trial := results.Trial{Seed: w.Seed, Outcome: w.outcome, Elapsed: seconds(w.now), Work: t.work, Steady: t.steady}
	trial.Work.Wait = t.wait.quantiles()
	for _, n := range w.nodes {
		trial.Work.Heartbeats += n.heartbeats()
	}
	for _, a := range t.listed {
		trial.Apps = append(trial.Apps, a.result())
	}
	for _, path := range slices.Sorted(maps.Keys(t.queues)) {
		q := t.queues[path]
		q.Wait, q.AppWait, q.Waits = q.wait.quantiles(), q.appWait.quantiles(), q.waits.results()
		trial.Queues = append(trial.Queues, q.QueueTrial)
	}
	trial.Packing, trial.Fairness = t.packing(len(w.nodes)), t.fairness()
	w.summarizeContention(&trial)
	return trial
}

// between returns the time from one moment to another, or nil if either never came.
func between(from, to time.Duration) *results.Seconds {
	if from >= workloads.Never || to >= workloads.Never {
		return nil
	}
	return new(seconds(max(0, to-from)))
}

func (a *app) result() results.AppTrial {
	w := a.world
	askedAt := a.askedAt
	if a.granted > 0 && askedAt == workloads.Never {
		askedAt = a.At // it held its containers from the start
	}
	r := results.AppTrial{
		Name: a.Name, Queue: a.queue, User: a.User, Started: a.started,
		Requested: a.Requested, Granted: a.granted, Held: max(0, a.held), Killed: a.killed,
		SubmittedAt: seconds(a.At), AskedAt: between(0, askedAt), FirstGrant: between(askedAt, a.firstGrantAt),
		FullAllocation: between(askedAt, a.fullAt), Acquired: between(askedAt, a.acquiredAt),
		Waits: a.spent.results(), Notes: a.notes, Wanted: a.wanted.thinned(), Running: a.running.thinned(),
	}
	if a.readyAt <= min(a.endedAt, w.now) {
		r.Ready = between(askedAt, a.readyAt)
	}
	if a.finished && a.refusal == nil {
		r.Runtime = between(a.At, a.endedAt+a.linger)
	}
	if a.refusal != nil {
		r.Refusal, a.limitedBy.Cause = a.refusal.Message, a.refusal.Cause
	}
	if a.limitedBy.Cause != "" && r.FullAllocation == nil {
		r.LimitedBy = new(a.limitResult())
	}
	a.preemptionResult(&r)
	for _, job := range a.jobs {
		r.Jobs = append(r.Jobs, results.JobTrial{
			Name: job.Name, Pool: job.Pool, Tasks: job.Tasks, Reruns: job.Reruns, SubmittedAt: seconds(job.Submitted),
			FirstTask: between(job.Submitted, job.FirstTask), Completed: between(job.Submitted, job.Completed),
		})
	}
	slices.Sort(a.grantTimes)
	if w.Series {
		var grants series
		for i, at := range a.grantTimes {
			grants.add(at, i+1)
		}
		r.Grants = grants.thinned()
	}
	return r
}

func (a *app) limitResult() results.Wait {
	limit := waitTotal{Verdict: a.limitedBy}
	for _, spent := range a.spent {
		if spent.Cause == limit.Cause && spent.Scope == limit.Scope {
			limit.total = spent.total
		}
	}
	return limit.result()
}

func (t *tally) packing(nodes int) float64 {
	total := 0
	for _, count := range t.perNode {
		total += count
	}
	if total == 0 {
		return 0
	}
	return float64(slices.Max(t.perNode)) / float64((total+nodes-1)/nodes)
}

// fairness needs each application's grant times in order.
func (t *tally) fairness() float64 {
	var all []time.Duration
	requested := 0
	for _, a := range t.listed {
		all, requested = append(all, a.grantTimes...), requested+a.Requested
	}
	if len(all) == 0 {
		return 0
	}
	slices.Sort(all)
	halfway := all[min(len(all)-1, max(0, (requested+1)/2-1))]
	var served []float64
	for _, a := range t.listed {
		if a.Requested > 0 {
			granted, _ := slices.BinarySearch(a.grantTimes, halfway+1)
			served = append(served, float64(granted)/float64(a.Requested))
		}
	}
	return jainIndex(served)
}

// jainIndex is 1 if all values are equal, and 1/n if one of n has everything.
func jainIndex(values []float64) float64 {
	var sum, squares float64
	for _, v := range values {
		sum, squares = sum+v, squares+v*v
	}
	if squares == 0 {
		return 1
	}
	return sum * sum / squares / float64(len(values))
}
