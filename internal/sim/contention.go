package sim

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/results"
	"allocbench/workloads"
)

// Holding is the memory that one application has and wants, masters included.
type Holding struct {
	App     cluster.AppID
	Queue   string
	Used    cluster.MB
	Asked   cluster.MB // outstanding
	NextAsk cluster.MB // one container of it
	Share   cluster.MB // its queue's guarantee or fair share
}

// contention follows what each leaf queue holds against its share, and what preemption costs.
type contention struct {
	results.Contention
	shared bool // two applications have been present at once
	queues map[string]*queueWatch
	active []*queueWatch
	total  series
	looks  int
	// shortSince is when the oldest of the present shortfalls began, or Never, and toShare is the
	// longest that any has lasted.
	shortSince, toShare time.Duration
	served              []float64
	// stoppedAfter is how long containers had run when their nodes were told to stop them. It is for a
	// ResourceManager that says only later, and only to the master, that it was for preemption.
	stoppedAfter map[cluster.ContainerID]time.Duration

	holdings            []Holding
	changes             uint64
	changedAt, lookedAt time.Duration
	stale               bool

	rounds
}

// shortfall is a spell in which a leaf queue, or an application, is a container or more short of its share.
type shortfall struct {
	since time.Duration
	next  int // the look that would continue it
}

type queueWatch struct {
	path        string
	now         Holding // its applications', added up, with the smallest next ask
	present     bool
	used, share series
	kills       []results.Seconds
	shortfall   shortfall
}

func (c *contention) queue(path string) *queueWatch {
	if c.queues[path] == nil {
		if c.queues == nil {
			c.queues = map[string]*queueWatch{}
		}
		c.queues[path] = &queueWatch{path: path}
	}
	return c.queues[path]
}

// watchShares looks at the queues before time moves on to next, if they have changed and a look is
// due. Looks grow rarer with the trial's age and population, to at most a 500th of its age apart.
func (w *world) watchShares(next time.Duration) {
	c := &w.contention
	c.shared = c.shared || len(w.apps) > 1
	if w.scheduler == nil || w.Window > 0 {
		return
	}
	if changes := w.scheduler.Changes(); changes != c.changes || w.clock != nil {
		c.changes, c.changedAt, c.stale = changes, w.now, true
	}
	if c.stale && next > w.now && next-c.lookedAt >= c.changedAt/10_000*time.Duration(min(len(w.apps), 20)) {
		c.stale, c.lookedAt = false, c.changedAt
		w.lookAtQueues(c.changedAt)
	}
}

func (w *world) lookAtQueues(at time.Duration) {
	c := &w.contention
	for _, q := range c.active {
		q.now = Holding{}
	}
	var total cluster.MB
	c.holdings = w.scheduler.Holdings(c.holdings[:0])
	var q *queueWatch
	for _, h := range c.holdings {
		if q == nil || q.path != h.Queue {
			q = c.queue(h.Queue)
		}
		if !q.present {
			q.present, c.active = true, append(c.active, q)
		}
		total += h.Used
		q.now = Holding{
			Queue: h.Queue, Used: q.now.Used + h.Used, Asked: q.now.Asked + h.Asked, Share: h.Share,
			NextAsk: min(cmp.Or(q.now.NextAsk, h.NextAsk), cmp.Or(h.NextAsk, q.now.NextAsk)),
		}
	}
	if w.Series {
		c.total.add(at, int(total))
	}
	c.active = slices.DeleteFunc(c.active, func(q *queueWatch) bool {
		if w.Series {
			q.used.add(at, int(q.now.Used))
			q.share.add(at, int(q.now.Share))
		}
		q.present = q.now.Queue != ""
		return !q.present
	})
	w.compareRivals(at)
}

// compareRivals measures the active queues against their shares or, if there is only one, its
// applications against an even split. The fairness at the last look with two rivals stands.
func (w *world) compareRivals(at time.Duration) {
	c := &w.contention
	c.looks++
	c.toShare = max(c.toShare, at-c.shortSince)
	c.shortSince, c.served = workloads.Never, c.served[:0]
	compare := func(spell *shortfall, h Holding, share cluster.MB) {
		if entitled := min(share, h.Used+h.Asked); entitled > 0 {
			c.served = append(c.served, float64(h.Used)/float64(entitled))
		}
		if h.Asked > 0 && h.Used+h.NextAsk <= share {
			if spell.next != c.looks {
				spell.since = at
			}
			spell.next, c.shortSince = c.looks+1, min(c.shortSince, spell.since)
		}
	}
	if len(c.active) > 1 {
		for _, q := range c.active {
			compare(&q.shortfall, q.now, q.now.Share)
		}
	} else if len(c.holdings) > 1 {
		for _, h := range c.holdings {
			spell := new(shortfall) // of one that has ended, and whose master is on the way out
			if a := w.apps[h.App]; a != nil {
				spell = &a.shortfall
			}
			compare(spell, h, h.Share/cluster.MB(len(c.holdings)))
		}
	}
	if len(c.served) > 1 {
		c.Fairness = jainIndex(c.served)
	}
}

// summarizeContention fills in what sharing the cluster cost, if it was shared, and the usage series.
func (w *world) summarizeContention(trial *results.Trial) {
	c := &w.contention
	if w.scheduler != nil && w.Window == 0 {
		w.lookAtQueues(w.now)
		if c.shortSince == workloads.Never {
			c.ToFairShare = new(seconds(c.toShare))
		}
		if w.Series {
			trial.Usage = c.usage(w.tally.memory)
		}
	}
	for _, a := range w.tally.listed {
		stuck := a.gaveUp || a.phase != ended && (w.outcome == results.Settled || w.outcome == results.Livelock)
		if stuck && a.refusal == nil && (!a.started || a.Requested > 0 && a.held <= 0) {
			c.Starved = append(c.Starved, a.Name)
		}
	}
	if c.Killed > 0 || c.shared && w.scheduler != nil && w.Window == 0 {
		if w.scheduler != nil {
			c.Fairness = cmp.Or(c.Fairness, 1)
		}
		trial.Contention = new(c.Contention)
	}
}

func (c *contention) usage(memory cluster.MB) *results.Usage {
	ofCluster := func(s series) []results.Point {
		points := slices.Clone(s.thinned())
		for i := range points {
			points[i].Value /= float64(max(memory, 1))
		}
		return points
	}
	usage := &results.Usage{Cluster: ofCluster(c.total)}
	for _, path := range slices.Sorted(maps.Keys(c.queues)) {
		q := c.queues[path]
		usage.Queues = append(usage.Queues, results.QueueUsage{Queue: path, Used: ofCluster(q.used), Share: ofCluster(q.share), Kills: q.kills})
	}
	return usage
}
