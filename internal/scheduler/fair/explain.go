package fair

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/reason"
	"allocbench/internal/record"
	"allocbench/internal/settings"
)

// Explain implements [reason.Explainer].
func (Scheduler) Explain(sc reason.Scene) reason.Reason {
	scope := []string{sc.Scope}
	switch sc.Cause {
	case cluster.MaxAllocation:
		return tooLarge(sc)
	case cluster.QueueMax:
		if sc.Refusal != "" {
			sc.Ask, sc.Scope = sc.Ask.Max(sc.Request.Size), cmp.Or(sc.Scope, sc.Queue)
			raise := raiseMaximum(sc)
			return reason.New("It was refused: "+sc.Refusal+".", raise.Key(), raise)
		}
		raise := raiseMaximum(sc)
		return reason.New(sc.AtLimit("Queue "+sc.Scope+" holds"), raise.Key(), raise)
	case cluster.AMLimit:
		key, general := settings.FairMaxAMShare, settings.FairDefaultMaxAMShare
		share := key.GetOr(sc.Settings, general.Get(sc.Settings), scope...)
		raise := reason.Inherited(sc, key, general, sc.Scope, append(reason.Steps(share, max(share, 1)), "-1")...).From(reason.Number(share))
		return reason.New(
			sc.AtLimit("The masters running in "+sc.Scope+" hold")+fmt.Sprintf(" That is the queue's fair share x maxAMShare %v.", share),
			raise.Key(), raise, raiseWeight(sc))
	case cluster.AppLimit:
		return sc.RunningApps(settings.FairMaxApps, settings.FairDefaultMaxApps, settings.FairUserMaxApps, settings.FairDefaultUserMaxApps)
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
		r.Remedies = append(r.Remedies, raiseWeight(sc), capHolder(sc))
		return r
	case cluster.LocalityDelay:
		return reason.New("It passes up offers in the hope of a preferred node.", settings.FairNodeThreshold.Name(), reason.Remedy{{
			reason.Change(sc, settings.FairNodeThreshold, nil, "-1"), reason.Change(sc, settings.FairNodeDelay, nil, "-1"),
		}})
	case cluster.ClusterFull, cluster.NodeFit:
		r := sc.NoRoom()
		if sc.Holder != "" {
			r.Remedies = append(r.Remedies, capHolder(sc), raiseWeight(sc))
		}
		return whyNoPreemption(sc, r)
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
		return reason.New(sc.Pace(1, heartbeat, "heartbeat"), key.Name(), reason.Ladder(sc, key, nil, "true"))
	}
	return reason.New(
		fmt.Sprintf("Each heartbeat, one every %v, fills at most half of what its node has free, or max.assign containers.", heartbeat),
		settings.FairDynamicMaxAssign.Name(),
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

func resources(r cluster.Resources) string {
	return fmt.Sprintf("%d mb, %d vcores", r.Memory, r.VCores)
}

// raiseMaximum changes the default where the limit comes from that, since it then binds the ancestors too.
func raiseMaximum(sc reason.Scene) reason.Remedy {
	var steps []string
	for _, limit := range sc.LargerLimits(sc.Total("")) {
		if limit.VCores >= cluster.Boundless {
			limit.VCores = sc.Total("").VCores
		}
		steps = append(steps, resources(limit))
	}
	return reason.Inherited(sc, settings.FairMaxResources, settings.FairDefaultMaxResources, sc.Scope, steps...)
}

func raiseWeight(sc reason.Scene) reason.Remedy {
	weight := settings.FairWeight.Get(sc.Settings, sc.Queue)
	return reason.Ladder(sc, settings.FairWeight, []string{sc.Queue}, reason.Steps(max(weight, 0.9), 10*max(weight, 1))...)
}

// capHolder limits the queue that took the room, to at least half of what it held.
func capHolder(sc reason.Scene) reason.Remedy {
	var steps []string
	for _, percent := range reason.Between(100*sc.Held, math.Ceil(50*sc.Held)) {
		limit := sc.Total("")
		limit.Memory = limit.Scale(percent / 100).Memory
		steps = append(steps, resources(limit))
	}
	return reason.Ladder(sc, settings.FairMaxResources, []string{sc.Holder}, steps...)
}

// tooLarge also lifts the limits that the queue and its ancestors put on a container.
func tooLarge(sc reason.Scene) reason.Reason {
	return sc.TooLarge(cluster.Resources{Memory: settings.MaximumAllocationMB.Get(sc.Settings)}, func(size cluster.Resources) (edits []reason.Edit) {
		for _, scope := range settings.FairMaxContainer.Scopes(sc.Settings) {
			if strings.HasPrefix(sc.Queue+".", scope[0]+".") {
				edits = append(edits, reason.Change(sc, settings.FairMaxContainer, scope, resources(size)))
			}
		}
		return edits
	})
}

// RoundingKeys implements [scheduler.Scheduler].
func (Scheduler) RoundingKeys() []*settings.Key[cluster.MB] {
	return []*settings.Key[cluster.MB]{settings.MinimumAllocationMB, settings.IncrementAllocationMB}
}
