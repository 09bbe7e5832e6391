package explain

import (
	"fmt"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/results"
)

// fairReason covers the states whose rules are the Fair Scheduler's. For others it is empty.
func (sc scene) fairReason() reason {
	scope := []string{sc.Scope}
	switch sc.Cause {
	case cluster.QueueMax:
		key := settings.FairMaxResources
		return reason{sc.atLimit("Queue " + sc.Scope + " holds"), key.Name(scope...), []remedy{ladder(sc, key, scope, "50%", "75%", "100%")}}
	case cluster.AMLimit:
		key := settings.FairMaxAMShare
		share := key.GetOr(sc.values, settings.FairDefaultMaxAMShare.Get(sc.values), scope...)
		raise := ladder(sc, key, scope, append(multiples(share, 1, 2, 4), "-1")...).from(share)
		return reason{
			sc.atLimit("The masters running in "+sc.Scope+" hold") + fmt.Sprintf(" That is the queue's fair share x maxAMShare %v.", share),
			key.Name(scope...), []remedy{raise},
		}
	case cluster.AppLimit:
		return sc.runningApps(settings.FairMaxApps, settings.FairUserMaxApps)
	case cluster.UpdateTick:
		key := settings.FairUpdateInterval
		return reason{
			fmt.Sprintf("The scheduler sees a new ask only at its next update, one every %v.", key.Get(sc.values)),
			key.Name(), []remedy{ladder(sc, key, nil, "100")},
		}
	case cluster.AwaitingOffer:
		return sc.fairPace()
	case cluster.BehindOthers:
		r := sc.fairPace()
		r.arithmetic, r.key = "Others are served first: the queues and applications that hold least for their weight.", settings.FairWeight.Name(sc.subject.typical.Queue)
		return r
	case cluster.LocalityDelay:
		return reason{"It passes up offers in the hope of a preferred node.", settings.FairNodeThreshold.Name(), []remedy{{{
			change(sc, settings.FairNodeThreshold, nil, "-1"), change(sc, settings.FairNodeDelay, nil, "-1"),
		}}}}
	case cluster.ClusterFull, cluster.NodeFit:
		return sc.fairPreemption(sc.noRoom())
	}
	return reason{}
}

func (sc scene) fairPace() reason {
	if sc.cell.Allocator == results.Async {
		key := settings.FairContinuousSleep
		return reason{sc.pace(1, max(key.Get(sc.values), 1), "sweep"), key.Name(), nil}
	}
	key, heartbeat := settings.FairAssignMultiple, settings.HeartbeatInterval.Get(sc.values)
	if !key.Get(sc.values) {
		return reason{sc.pace(1, heartbeat, "heartbeat"), key.Name(), []remedy{ladder(sc, key, nil, "true"), sc.turnAsyncOn()}}
	}
	return reason{
		fmt.Sprintf("Each heartbeat, one every %v, fills at most half of what its node has free, or max.assign containers.", heartbeat),
		settings.FairDynamicMaxAssign.Name(), []remedy{sc.turnAsyncOn()},
	}
}

// fairPreemption adds to a lack of room why preemption made no more.
func (sc scene) fairPreemption(r reason) reason {
	queue := []string{sc.subject.typical.Queue}
	on := change(sc, settings.FairPreemption, nil, "true")
	timeout := change(sc, settings.FairFairShareTimeout, queue, "30")
	why := sc.subject.typical.NoPreemption
	if why == nil || sc.subject.lasting == nil {
		if settings.FairPreemption.Get(sc.values) {
			r.key = timeout.key
			r.arithmetic += fmt.Sprintf(" Preemption marks containers once the queue's timeout has run out, and kills them %v later.", settings.FairKillDelay.Get(sc.values))
		} else {
			r.key, r.remedies = on.key, append(r.remedies, remedy{{on, timeout}})
		}
		return r
	}
	// The application's notes already give the arithmetic.
	var own remedy
	switch why.Cause {
	case cluster.AtFairShare:
		r.key = settings.FairWeight.Name(queue...)
	case cluster.PreemptionOff:
		r.key, own = on.key, remedy{{on}, {on, timeout}}
	case cluster.NoPreemptionTimeout:
		r.key, own = timeout.key, remedy{{timeout}}
	case cluster.UtilizationGate:
		r.key, own = settings.FairUtilization.Name(), ladder(sc, settings.FairUtilization, nil, "0.6", "0.4", "0")
	case cluster.PreemptionThreshold:
		r.key, own = settings.FairThreshold.Name(queue...), ladder(sc, settings.FairThreshold, queue, "1.0")
	}
	r.arithmetic += fmt.Sprintf(" Preemption makes no more room (%s).", why.Cause)
	r.remedies = append(r.remedies, own)
	return r
}
