package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"allocbench/internal/load/listed"
	"allocbench/internal/record"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
)

// unmodelled is a setting that Hadoop or Spark acts on and benchrun does not.
type unmodelled struct {
	settings.Entry
	settings.Declaration
	scope []string
}

// unmodelledSettings lists those of the plan that could bear on a run.
func (p *Plan) unmodelledSettings() []unmodelled {
	found, _ := settings.Derive(p.Settings, "unmodelled", func() (found []unmodelled, _ error) {
		for _, entry := range schedulers.Unmodelled(p.Settings) {
			if d, scope, _ := settings.Lookup(entry.Key); d.Bearing != settings.BearsNever {
				found = append(found, unmodelled{entry, d, scope})
			}
		}
		return found, nil
	})
	return found
}

// setAside reports whether the user has asked for figures without a setting, by its key or the end of it.
func (p *Plan) setAside(key string) bool {
	return slices.ContainsFunc(p.ignored, func(name string) bool { return name == "all" || strings.HasSuffix("."+key, "."+name) })
}

// CheckTrial refuses the result of a trial on which a setting that is not modelled would have borne.
// Given an empty trial, it finds the settings that bear whatever happens.
func (p *Plan) CheckTrial(t *record.Trial) error {
	for _, u := range p.unmodelledSettings() {
		if !p.setAside(u.Key) && p.Listed.Reads(u.Key) && p.bears(u, t) {
			return u.Place.Errorf("%s is not modelled, and would change these figures because %s; to have them without it, add --ignore %s",
				u.Key, u.Bearing, u.Key)
		}
	}
	return nil
}

func (p *Plan) bears(u unmodelled, t *record.Trial) bool {
	v := p.Settings
	number, _ := strconv.ParseFloat(u.Value, 64)
	preempts := settings.MonitorEnable.Get(v) && schedulers.Reads(v, settings.MonitorEnable.Declaration()) && contended(t)
	switch u.Bearing {
	case settings.BearsOnOutliving:
		return p.outlives(u.Key, t)
	case settings.BearsOnRuleFile:
		return settings.MappingRuleFormat.Get(v) == "json" && !settings.MappingRuleJSON.IsSet(v)
	case settings.BearsOnPriority:
		return settings.ACLsEnabled.Get(v) && settings.MaxApplicationPriority.Get(v) > 0
	case settings.BearsOnMultiNode:
		return settings.MultiNodeEnabled.Get(v) && contended(t)
	case settings.BearsOnRanking:
		return preempts && len(settings.QueuePriority.Scopes(v)) > 0
	case settings.BearsOnDominant:
		return preempts && p.Scheduler().CountsVCores(v)
	case settings.BearsOnOldFair:
		return settings.FairPreemption.Get(v) && !settings.FairRecheckDelay.Declaration().ExistsIn(v.Version()) && contended(t)
	case settings.BearsOnScaling:
		least, most, usual := p.millis(settings.HeartbeatRangeKeys[0]), p.millis(settings.HeartbeatRangeKeys[1]), settings.HeartbeatInterval.Get(v)
		return 0 < least && least <= usual && usual <= most && least < most // Hadoop drops any other range
	case settings.BearsOnCreation:
		return settings.QueueAutoCreateLegacy.Get(v, u.scope...)
	case settings.BearsOnExpiry:
		return p.Traced() && len(settings.QueueAutoCreate.Scopes(v)) > 0 && float64(t.Elapsed) > number
	case settings.BearsWhenShort:
		return p.millis(u.Key) < time.Minute
	case settings.BearsOnThreads:
		return t.Work.Load > number
	case settings.BearsOnFailure:
		return slices.ContainsFunc(p.Events, func(e sim.Event) bool { return e.Kind != sim.AddNode && e.Kind != sim.KillApp })
	case settings.BearsOnLocality:
		return slices.ContainsFunc(p.Listed.Groups, func(g listed.Group) bool { return len(g.Jobs) > 0 && len(g.Prefer) > 0 })
	}
	return u.Bearing == settings.BearsAlways
}

// contended reports whether applications shared the cluster, and one of them went short or lost containers.
func contended(t *record.Trial) bool {
	forRoom := func(w record.Wait) bool { return w.Seconds >= record.Noticeable && !w.Limit.IsZero() }
	return t.Contention != nil && (t.Contention.Killed > 0 ||
		slices.ContainsFunc(t.Apps, func(a record.AppTrial) bool { return a.LimitedBy != nil || slices.ContainsFunc(a.Waits, forRoom) }) ||
		slices.ContainsFunc(t.Queues, func(q record.QueueTrial) bool { return slices.ContainsFunc(q.Waits, forRoom) }))
}

// millis reads a key that is not modelled, and so has been kept as text.
func (p *Plan) millis(key string) time.Duration {
	d, _, _ := settings.Lookup(key)
	entry, _ := p.Settings.Entry(key)
	number, _ := strconv.ParseFloat(cmp.Or(entry.Value, d.Default(p.Settings.Version())), 64)
	return time.Duration(min(number*float64(time.Millisecond), float64(settings.Forever)))
}

// outlives reports whether any application was there for longer than a lifetime that this key decides.
func (p *Plan) outlives(key string, t *record.Trial) bool {
	past := func(queue string, age record.Seconds) bool {
		lifetime := lifetimeIn(queue, p.Settings)
		return lifetime.key == key && lifetime.length > 0 && float64(age) > lifetime.length
	}
	for _, app := range t.Apps {
		if app.Refusal == "" && past(app.Queue, *cmp.Or(app.Runtime, new(t.Elapsed-app.SubmittedAt))) {
			return true
		}
	}
	if slices.ContainsFunc(t.Queues, func(q record.QueueTrial) bool { return past(q.Queue, q.Longest) }) {
		return true
	}
	// Other people's applications have no record, but those that hold containers to the end show in the usage.
	return t.Usage != nil && !p.Traced() && slices.ContainsFunc(t.Usage.Queues, func(q record.QueueUsage) bool {
		for _, point := range q.Used {
			if point.Value == 0 && point.At > 0 {
				return false
			}
		}
		return p.hasOthers() && len(q.Used) > 0 && past(q.Queue, t.Elapsed-q.Used[0].At)
	})
}

// hasOthers reports whether there are applications that are simulated but not measured.
func (p *Plan) hasOthers() bool { return len(p.Loads)+p.Listed.Background().Len() > 0 }

// lifetime is a limit on an application's age, and the key that it comes from. It applies if it is positive.
type lifetime struct {
	length float64 // in seconds
	key    string
}

// lifetimeIn follows QueueAppLifetimeAndLimitSettings, for an application that asks for no lifetime of its own.
func lifetimeIn(queue string, v *settings.Values) lifetime {
	most, usual, given := lifetime{length: -1}, lifetime{length: -1}, false
	names := strings.Split(queue, ".")
	for depth := range names {
		path := strings.Join(names[:depth+1], ".")
		if own := settings.QueueMaximumLifetime.Get(v, path); own >= 0 {
			most = lifetime{own, settings.QueueMaximumLifetime.Name(path)}
		}
		if own := settings.QueueDefaultLifetime.Get(v, path); own >= 0 {
			usual, given = lifetime{own, settings.QueueDefaultLifetime.Name(path)}, true
		} else if !given || most.length < usual.length {
			usual = most
		}
		if usual.length <= 0 {
			usual = most
		}
	}
	return usual
}
