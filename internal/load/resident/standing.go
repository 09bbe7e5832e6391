package resident

import (
	"maps"
	"math"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/load"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot"
)

// queueSettings returns the settings that a queue refresh reads again.
func queueSettings(v *settings.Values) map[string]string {
	all := v.Map()
	maps.DeleteFunc(all, func(key, _ string) bool { return !strings.HasPrefix(key, settings.CapacityPrefix) })
	return all
}

// change is a setting of a queue that is not what it was when the queue worked out its limits.
type change struct {
	queue, name string
	was, is     float64
}

// firstChange returns nil if the queues in which applications are pending are as they were.
func (l Load) firstChange(on *load.Cluster) (*change, error) {
	pending := slices.DeleteFunc(slices.Clone(l.Apps), func(app snapshot.App) bool { return app.AMLimits == nil })
	keeper, keeps := on.Scheduler().(snapshot.LimitKeeper)
	if len(pending) == 0 || !keeps {
		return nil, nil
	}
	var queues []string
	for _, app := range l.Apps {
		queues = append(queues, app.Queue)
	}
	present, err := keeper.LeafSettings(on.Settings, on.Extras, on.Nodes, queues)
	if err != nil {
		return nil, err
	}
	seen := map[*snapshot.AMLimits]bool{}
	for _, app := range pending {
		if seen[app.AMLimits] {
			continue
		}
		seen[app.AMLimits] = true
		now := present(app.Queue, app.MasterLabel())
		for _, name := range slices.Sorted(maps.Keys(app.AMLimits.Under)) {
			if was, is := app.AMLimits.Under[name], now[name]; math.Abs(was-is) > 1e-4+1e-3*math.Abs(was) {
				return &change{app.Queue, name, was, is}, nil
			}
		}
	}
	return nil, nil
}

// Refreshed reports whether the queues' settings have changed since the applications were saved. A
// change takes a refresh, after which neither the old limits nor the old diagnostics hold.
func (l Load) Refreshed(on *load.Cluster) (bool, error) {
	if !maps.Equal(l.compiledUnder, queueSettings(on.Settings)) {
		return true, nil
	}
	changed, err := l.firstChange(on)
	return changed != nil, err
}

func (l Load) standing(index int, refreshed bool) *cluster.Standing {
	app := l.Apps[index]
	s := &cluster.Standing{Activated: app.Activated || len(app.Holding) > 0, Asking: app.Waits(), Last: index == len(l.Apps)-1}
	if app.Waits() {
		s.Reserved = app.Reserved
	}
	if len(app.Pending) > 0 {
		first := app.Pending[0]
		s.FirstAsk = cluster.AskUpdate{Count: first.Count, AskSpec: cluster.AskSpec{
			AskKey: cluster.AskKey{Priority: first.Priority, RequestID: firstRequestID}, Size: first.Size, Prefer: first.Prefer, Strict: first.Strict,
		}}
	}
	if limits := app.AMLimits; limits != nil && !refreshed {
		s.QueueAMLimit, s.UserAMLimit = limits.Queue, limits.User
		if !l.Unreported && (app.Reported == cluster.AMLimit || app.Reported == cluster.UserAMLimit) {
			s.HeldBy = app.Reported
		}
	}
	return s
}
