package meter

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/record"
	"allocbench/workloads"
)

// App is what one application has been granted. A time that has not come is Never.
type App struct {
	Granted, Held, Killed int
	Surplus               int // released without a launch, and not in Granted
	// FullAt is when the last container of its request was granted, and AcquiredAt when that was collected.
	FullAt, AcquiredAt time.Duration
	// GroupWaits get its waits too.
	GroupWaits []*Histogram
	// LatestWaits, if set, has the wait of each grant appended, or Never if it answers no ask.
	LatestWaits *[]time.Duration

	submission            *workloads.Submission
	size                  cluster.MB // of its latest container
	askedAt, firstGrantAt time.Duration
	askTimes              askTimes
}

// NewApp returns the counts of an application that has not asked yet.
func NewApp(s *workloads.Submission) App {
	return App{submission: s, askedAt: workloads.Never, firstGrantAt: workloads.Never, FullAt: workloads.Never, AcquiredAt: workloads.Never}
}

// Count records one allocate call.
func (a *App) Count(now time.Duration, totals *Totals, asks []workloads.Ask, released int, reply *workloads.Reply) {
	heldBefore := cluster.MB(a.Held) * a.size
	a.Held -= released + len(reply.Ended)
	for _, ending := range reply.Ended {
		if ending.Cause != workloads.Completed {
			a.Killed++
		}
	}
	// Grants first: they answer earlier asks, whose keys this call may be using again.
	if len(reply.Granted) > 0 {
		a.countGrants(now, totals, reply.Granted)
	}
	for i := range asks {
		if ask := &asks[i]; ask.Count > 0 && !ask.Resent {
			a.askedAt = min(a.askedAt, now)
			a.askTimes.set(cluster.AskKey{Priority: ask.Priority, RequestID: ask.RequestID}, now)
		}
	}
	totals.hold(now, cluster.MB(a.Held)*a.size-heldBefore)
}

func (a *App) countGrants(now time.Duration, totals *Totals, granted []workloads.Container) {
	for i := range granted {
		c := &granted[i]
		wait := workloads.Never
		if askedAt, asked := a.askTimes.get(cluster.AskKey{Priority: c.Priority, RequestID: c.RequestID}); asked {
			wait = c.GrantedAt - askedAt
			totals.Wait.Add(wait)
			for _, group := range a.GroupWaits {
				group.Add(wait)
			}
		}
		if a.LatestWaits != nil {
			*a.LatestWaits = append(*a.LatestWaits, wait)
		}
	}
	if a.firstGrantAt == workloads.Never {
		a.firstGrantAt = granted[0].GrantedAt
	}
	requested := a.submission.Requested
	if short := requested - (a.Granted - a.Killed); a.FullAt == workloads.Never && requested > 0 && short <= len(granted) {
		a.FullAt, a.AcquiredAt = 0, now
		for _, c := range granted[:max(1, short)] {
			a.FullAt = max(a.FullAt, c.GrantedAt)
		}
	}
	a.Granted += len(granted)
	a.Held += len(granted)
	a.size = granted[0].Size.Memory
	totals.Work.Grants += int64(len(granted))
}

// CountSurplus takes back a grant, given its wait.
func (a *App) CountSurplus(totals *Totals, wait time.Duration) {
	a.Granted--
	a.Surplus++
	if wait != workloads.Never {
		totals.Wait.remove(wait)
		for _, group := range a.GroupWaits {
			group.remove(wait)
		}
	}
}

// LoseAll counts all that the application holds as killed.
func (a *App) LoseAll(now time.Duration, totals *Totals) {
	totals.hold(now, -cluster.MB(a.Held)*a.size)
	a.Killed, a.Held = a.Killed+a.Held, 0
}

// AskedAt returns when the application first asked.
func (a *App) AskedAt() time.Duration {
	if a.Granted > 0 && a.askedAt == workloads.Never {
		return a.submission.At // it held its containers from the start
	}
	return a.askedAt
}

// Record returns the counts and times of an application that was placed in a queue.
func (a *App) Record(queue string, started bool, refusal *cluster.Refusal) record.AppTrial {
	s, askedAt := a.submission, a.AskedAt()
	r := record.AppTrial{
		Name: s.Name, Queue: queue, User: s.User, Started: started, Refused: refusal,
		Requested: s.Requested, Granted: a.Granted, Held: max(0, a.Held), Killed: a.Killed, Surplus: a.Surplus,
		SubmittedAt: Seconds(s.At), AskedAt: Between(0, askedAt), FirstGrant: Between(askedAt, a.firstGrantAt),
		FullAllocation: Between(askedAt, a.FullAt), Acquired: Between(askedAt, a.AcquiredAt),
	}
	if refusal != nil && r.FullAllocation == nil {
		r.LimitedBy = &record.Wait{Cause: refusal.Cause}
	}
	return r
}
