package sim

import (
	"fmt"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/results"
)

// recurrences is how often the same holdings must come round before that is taken to go on for ever.
const recurrences = 4

// rounds remembers the rounds of kills since the load was last able to change by itself.
type rounds struct {
	history []round
	seen    map[string][]int // indexes in history, by the holdings before the round
}

// round is the kills at one instant.
type round struct {
	at     time.Duration
	before []Holding
	kills  map[cluster.AppID]int
}

// watchForLivelock ends the trial once kills keep finding the applications holding what they held
// before, although no application, container or event has anything left to do by itself. It lets
// the scheduler's slowest timer run out first.
func (w *world) watchForLivelock(victim *app) {
	r := &w.contention.rounds
	if w.stalls.events > 0 || w.stalls.all.busy > 0 || w.Window > 0 {
		*r = rounds{}
		return
	}
	if len(r.history) == 0 || r.history[len(r.history)-1].at != w.now {
		if r.seen == nil {
			r.seen = map[string][]int{}
		}
		next := round{at: w.now, before: w.scheduler.Holdings(nil), kills: map[cluster.AppID]int{}}
		state := fmt.Sprint(next.before)
		times := append(r.seen[state], len(r.history))
		r.history, r.seen[state] = append(r.history, next), times
		if len(times) >= recurrences && w.now-r.history[times[0]].at >= w.Settle {
			w.contention.Cycle = w.describeCycle(r.history[times[len(times)-2]:])
			w.end(results.Livelock)
		}
	}
	r.history[len(r.history)-1].kills[victim.id]++
}

// describeCycle words the rounds of one period. The last is the first again.
func (w *world) describeCycle(period []round) *results.Cycle {
	start := period[0].at
	cycle := &results.Cycle{Period: seconds(period[len(period)-1].at - start)}
	step := func(format string, args ...any) { cycle.Steps = append(cycle.Steps, fmt.Sprintf(format, args...)) }
	for i, this := range period[:len(period)-1] {
		next := period[i+1].before
		for _, h := range this.before {
			if kills := this.kills[h.App]; kills > 0 && w.apps[h.App] != nil {
				cycle.Kills += kills
				step("at %.0f s preemption kills %d of the containers of %s", (this.at - start).Seconds(), kills, w.apps[h.App].Name)
			}
		}
		for _, h := range this.before {
			j := slices.IndexFunc(next, func(later Holding) bool { return later.App == h.App })
			if j < 0 || w.apps[h.App] == nil {
				continue
			}
			switch name, killed := w.apps[h.App].Name, this.kills[h.App] > 0; {
			case killed && next[j].Used >= h.Used:
				step("%s gets the room back, and holds %d MB again", name, next[j].Used)
			case next[j].Used > h.Used:
				step("%s goes from %d MB to %d MB", name, h.Used, next[j].Used)
			case !killed && h.Asked > 0:
				step("%s gets none of it, and still asks for %d MB", name, next[j].Asked)
			}
		}
	}
	return cycle
}
