package sim

import (
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/grow"
	"allocbench/internal/sim/meter"
	"allocbench/workloads"
)

// appRecord is what one measured application has seen. A time that has not come is Never.
type appRecord struct {
	meter.App
	queue     string
	groups    []*queueTotals // of an application from a trace: its queue and, if it is selected, the selection
	picked    bool           // from a trace, to be recorded on its own as well
	started   bool
	satisfied bool // it has acquired all that it requested, or has ended

	launched                              int
	unlaunched                            map[cluster.ContainerID]grant
	masterAt, readyAt, lastReady, endedAt time.Duration

	grantTimes      []time.Duration
	wanted, running series
	jobs            []*workloads.JobProgress
	notes           []string
}

func (a *app) startRecord() {
	a.appRecord = appRecord{App: meter.NewApp(&a.Submission), queue: a.Queue, masterAt: workloads.Never, readyAt: workloads.Never, endedAt: workloads.Never}
	if !a.churns { // churn launches nothing, and has no surplus
		a.LatestWaits = &a.sim.totals.waits
	}
	if a.listed() {
		a.sim.totals.listed = append(a.sim.totals.listed, a)
	}
}

// listed reports whether the scenario itself names the application, and measures it.
func (a *app) listed() bool { return !a.traced && !a.Background }

func (a *app) placedIn(queue string) {
	if a.queue = queue; a.traced {
		a.joinGroups()
	}
}

func (a *app) masterPlaced() {
	if a.masterAt == workloads.Never {
		a.masterAt = a.sim.now
		for _, group := range a.groups {
			group.appWait.Add(a.sim.now - a.At)
		}
	}
}

// noteCall records one allocate call that had something in it.
func (a *app) noteCall(asks []workloads.Ask, release []cluster.ContainerID, reply *workloads.Reply) {
	s := a.sim
	if len(a.unlaunched) > 0 {
		a.noteSurplus(release, reply.Ended)
	}
	if a.Count(s.now, &s.totals.Totals, asks, len(release), reply); a.FullAt != workloads.Never {
		a.satisfy()
	}
	if a.listed() && s.Window == 0 {
		for _, c := range reply.Granted {
			a.grantTimes = append(a.grantTimes, c.GrantedAt)
			s.totals.perNode = grow.To(s.totals.perNode, int(c.Node))
			s.totals.perNode[c.Node]++
		}
	}
}

func (a *app) noteLaunch(readyAt time.Duration) {
	a.launched++
	if a.readyAt == workloads.Never {
		a.lastReady = max(a.lastReady, readyAt)
		if a.AcquiredAt != workloads.Never && a.launched-a.Killed >= a.Requested {
			a.readyAt = a.lastReady
		}
	}
}

func (a *app) satisfy() {
	if !a.satisfied {
		a.satisfied = true
		a.sim.stalls.unmet--
	}
}
