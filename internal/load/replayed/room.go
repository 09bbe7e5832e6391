package replayed

import (
	"cmp"
	"slices"

	"allocbench/internal/history"
)

// room is the memory that was in use over time. It tells a master that was waiting from one that had not
// asked: one that left room unused was not waiting. The limits of the day are unknown, so a queue at its
// highest use counts as full.
type room struct {
	history     *history.History
	start, step history.Time
	cluster     *use
	queues      map[string]*use
}

type use struct {
	mb   []float32 // at each step; changes until sum is called
	peak float32
}

func newRoom(h *history.History, p history.Period) *room {
	const mostSteps, shortestStep = 50_000, 100
	r := &room{history: h, start: p.From, step: max((p.To-p.From)/mostSteps, shortestStep), queues: map[string]*use{}}
	r.cluster = &use{mb: make([]float32, (p.To-p.From)/r.step+2)}
	return r
}

func (r *room) index(at history.Time) int {
	return int(min(max((at-r.start+r.step-1)/r.step, 0), history.Time(len(r.cluster.mb)-1)))
}

func (r *room) add(app *history.App, containers []history.Container) {
	const mostQueues = 500 // the rest are judged by the cluster alone
	if r.queues[app.Queue] == nil && len(r.queues) < mostQueues {
		r.queues[app.Queue] = &use{mb: make([]float32, len(r.cluster.mb))}
	}
	uses := []*use{r.cluster}
	if queue := r.queues[app.Queue]; queue != nil {
		uses = append(uses, queue)
	}
	for i := range containers {
		c := &containers[i]
		for _, u := range uses {
			u.mb[r.index(c.Granted)] += float32(c.Size.MB)
			u.mb[r.index(cmp.Or(c.Ended, app.Until))] -= float32(c.Size.MB)
		}
	}
}

func (r *room) sum() {
	r.cluster.sum()
	for _, queue := range r.queues {
		queue.sum()
	}
}

func (u *use) sum() {
	total := 0.0
	for i, change := range u.mb {
		total += float64(change)
		u.mb[i] = float32(total)
	}
	u.peak = slices.Max(u.mb)
}

// had reports whether a container would have fitted at a moment.
func (r *room) had(queue string, size history.Size, at history.Time) bool {
	// Free memory is scattered over the nodes, so the last of it is of no use.
	const usable = 0.95
	i, mb := r.index(at), float32(size.MB)
	if capacity := float32(CapacityAt(r.history, at).MB); capacity > 0 && r.cluster.mb[i]+mb > usable*capacity {
		return false
	}
	q := r.queues[queue]
	return q == nil || q.mb[i]+mb <= q.peak
}

// askedSince returns the earliest that a container can have been asked for, and no earlier than from: had it
// been asked for while there was room for a whole heartbeat, it would have been granted then.
func (r *room) askedSince(queue string, size history.Size, from, granted history.Time) (at history.Time, waited bool) {
	const heartbeat = 1200
	at = granted
	for t := granted - r.step; t >= from && at-t <= max(heartbeat, r.step); t -= r.step {
		if !r.had(queue, size, t) {
			at, waited = t, true
		}
	}
	if waited && at-from <= max(heartbeat, r.step) {
		at = from
	}
	return at, waited
}
