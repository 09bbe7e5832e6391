package fair

import (
	"fmt"

	"allocbench/allocator/cluster"
	"allocbench/internal/reason"
	"allocbench/internal/record"
	"allocbench/internal/settings"
)

// Explain implements [reason.Explainer].
func (Scheduler) Explain(sc reason.Scene) reason.Reason {
	scope := []string{sc.Scope}
	switch sc.Cause {
	case cluster.QueueMax:
		key := settings.FairMaxResources
		return reason.New(sc.AtLimit("Queue "+sc.Scope+" holds"), key.Name(scope...), reason.Ladder(sc, key, scope, "50%", "75%", "100%"))
	case cluster.AMLimit:
		key := settings.FairMaxAMShare
		share := key.GetOr(sc.Settings, settings.FairDefaultMaxAMShare.Get(sc.Settings), scope...)
		raise := reason.Ladder(sc, key, scope, append(reason.Multiples(share, 1, 2, 4), "-1")...).From(share)
		return reason.New(
			sc.AtLimit("The masters running in "+sc.Scope+" hold")+fmt.Sprintf(" That is the queue's fair share x maxAMShare %v.", share),
			key.Name(scope...), raise,
		)
	case cluster.AppLimit:
		return sc.RunningApps(settings.FairMaxApps, settings.FairUserMaxApps)
	case cluster.UpdateTick:
		key := settings.FairUpdateInterval
		return reason.New(
			fmt.Sprintf("The scheduler sees a new ask only at its next update, one every %v.", key.Get(sc.Settings)),
			key.Name(), reason.Ladder(sc, key, nil, "100"),
		)
	case cluster.AwaitingOffer:
		return pace(sc)
	case cluster.BehindOthers:
		r := pace(sc)
		r.Text, r.Key = "Others are served first: the queues and applications that hold least for their weight.", settings.FairWeight.Name(sc.Queue)
		return r
	case cluster.LocalityDelay:
		return reason.New("It passes up offers in the hope of a preferred node.", settings.FairNodeThreshold.Name(), reason.Remedy{{
			reason.Change(sc, settings.FairNodeThreshold, nil, "-1"), reason.Change(sc, settings.FairNodeDelay, nil, "-1"),
		}})
	case cluster.ClusterFull, cluster.NodeFit:
		return whyNoPreemption(sc, sc.NoRoom())
	}
	return reason.Reason{}
}

func pace(sc reason.Scene) reason.Reason {
	if sc.Allocator == record.Async {
		key := settings.FairContinuousSleep
		return reason.New(sc.Pace(1, max(key.Get(sc.Settings), 1), "sweep"), key.Name())
	}
	key, heartbeat := settings.FairAssignMultiple, settings.HeartbeatInterval.Get(sc.Settings)
	if !key.Get(sc.Settings) {
		return reason.New(sc.Pace(1, heartbeat, "heartbeat"), key.Name(), reason.Ladder(sc, key, nil, "true"), sc.TurnAsyncOn())
	}
	return reason.New(
		fmt.Sprintf("Each heartbeat, one every %v, fills at most half of what its node has free, or max.assign containers.", heartbeat),
		settings.FairDynamicMaxAssign.Name(), sc.TurnAsyncOn(),
	)
}

// whyNoPreemption adds to a lack of room why preemption made no more.
func whyNoPreemption(sc reason.Scene, r reason.Reason) reason.Reason {
	queue := []string{sc.Queue}
	on := reason.Change(sc, settings.FairPreemption, nil, "true")
	timeout := reason.Change(sc, settings.FairFairShareTimeout, queue, "30")
	why := sc.NoPreemption
	if why == nil || !sc.Lasting {
		if settings.FairPreemption.Get(sc.Settings) {
			r.Key = timeout.Key
			r.Text += fmt.Sprintf(" Preemption marks containers once the queue's timeout has run out, and kills them %v later.", settings.FairKillDelay.Get(sc.Settings))
		} else {
			r.Key, r.Remedies = on.Key, append(r.Remedies, reason.Remedy{{on, timeout}})
		}
		return r
	}
	// The application's notes already give the arithmetic.
	var own reason.Remedy
	switch why.Cause {
	case cluster.AtFairShare:
		r.Key = settings.FairWeight.Name(queue...)
	case cluster.PreemptionOff:
		r.Key, own = on.Key, reason.Remedy{{on}, {on, timeout}}
	case cluster.NoPreemptionTimeout:
		r.Key, own = timeout.Key, reason.Remedy{{timeout}}
	case cluster.UtilizationGate:
		r.Key, own = settings.FairUtilization.Name(), reason.Ladder(sc, settings.FairUtilization, nil, "0.6", "0.4", "0")
	case cluster.PreemptionThreshold:
		r.Key, own = settings.FairThreshold.Name(queue...), reason.Ladder(sc, settings.FairThreshold, queue, "1.0")
	}
	r.Text += fmt.Sprintf(" Preemption makes no more room (%s).", why.Cause)
	r.Remedies = append(r.Remedies, own)
	return r
}
