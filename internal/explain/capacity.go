package explain

import (
	"fmt"

	"allocbench/allocator/cluster"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
	"allocbench/results"
)

// capacityReason covers the states whose rules are the Capacity Scheduler's. For others it is empty.
func (sc scene) capacityReason() reason {
	config, err := yarnconf.Capacity(sc.values, sc.cell.Extras)
	if err != nil {
		return reason{}
	}
	c := capacityScene{scene: sc, config: config}
	// A queue that is created on demand is not in the tree until it is asked for.
	if c.leaf, _ = config.Find(sc.subject.typical.Queue); c.leaf == nil {
		c.leaf, _, _ = config.Place(capacity.Applicant{User: sc.subject.typical.User, Queue: sc.subject.typical.Queue})
	}
	if c.leaf == nil {
		return reason{}
	}
	switch sc.Cause {
	case cluster.UserLimit:
		return c.userLimit()
	case cluster.QueueMax:
		return c.queueMax()
	case cluster.AMLimit, cluster.UserAMLimit:
		return c.masterLimit()
	case cluster.AppLimit:
		return c.runningApps(settings.QueueMaxParallelApps, settings.UserMaxParallelApps)
	case cluster.AwaitingOffer:
		return c.awaitingOffer()
	case cluster.BehindOthers:
		return c.behindOthers()
	case cluster.ClusterFull, cluster.NodeFit:
		return c.makeRoom(sc.noRoom())
	case cluster.LocalityDelay:
		return reason{
			fmt.Sprintf("It passes up %d offers for a preferred node before it takes one on the same rack, and more before any other.",
				max(0, min(len(sc.cell.Nodes), config.NodeLocalityDelay))),
			settings.NodeLocalityDelay.Name(),
			[]remedy{{{change(sc, settings.NodeLocalityDelay, nil, "0"), change(sc, settings.RackLocalityDelay, nil, "0")}}},
		}
	case cluster.FirstNodeOnly:
		return reason{
			"Multi-node placement is on without a sorting policy, so only one node is ever tried, and that one is full.",
			settings.MultiNodePolicy.Name(), []remedy{ladder(sc, settings.MultiNodeEnabled, nil, "false")},
		}
	}
	return reason{}
}

type capacityScene struct {
	scene
	config *capacity.Config
	leaf   *capacity.QueueConfig
}

// inherited returns the edits that set a leaf's key: the queue's own if it has one, else the one
// that it inherits if that is set, else its own again.
func inherited[T any](c capacityScene, own, general *settings.Key[T], present float32, steps ...string) remedy {
	scope := []string{c.leaf.Path}
	r := ladder(c.scene, own, scope, steps...)
	if !own.IsSet(c.values, scope...) && (general.IsSet(c.values) || c.leaf.Created) {
		r = ladder(c.scene, general, nil, steps...)
	}
	return r.from(present)
}

func (c capacityScene) raiseUserLimit() remedy {
	factor := c.leaf.UserLimitFactor
	if factor < 0 {
		return nil
	}
	return inherited(c, settings.QueueUserLimitFactor, settings.UserLimitFactor, factor, multiples(float64(factor), 100, 2, 4, 10)...)
}

func (c capacityScene) userLimit() reason {
	var total cluster.Resources
	label := c.leaf.DefaultLabel
	for _, node := range c.cell.Nodes {
		if node.Label == label {
			total = total.Add(node.Size)
		}
	}
	guarantee := c.config.Allot(label, total)[c.leaf.Path].Guarantee
	held := fmt.Sprintf("The user %q holds %s, which is over the limit of %s", c.subject.typical.User, c.amount(c.Used), c.amount(c.Limit))
	if c.subject.isQueue {
		held = fmt.Sprintf("A user held %s, which is over the limit of %s", c.amount(c.Used), c.amount(c.Limit))
	}
	factor := c.leaf.UserLimitFactor
	if byFactor := guarantee.Scale(float64(factor)); factor > 0 && c.Limit.Memory >= byFactor.Memory {
		raise := c.raiseUserLimit()
		return reason{
			fmt.Sprintf("%s: the guarantee of %s, %s, x user-limit-factor %v, rounded up. The queue's maximum-capacity has no part in it.",
				held, c.leaf.Path, c.amount(guarantee), factor),
			raise[0][0].key, []remedy{raise},
		}
	}
	share := inherited(c, settings.QueueUserLimitPercent, settings.UserLimitPercent, c.leaf.UserLimitPercent, "100")
	return reason{
		fmt.Sprintf("%s: an even share of %s among the users who are waiting, but at least minimum-user-limit-percent, %v%%.",
			held, c.leaf.Path, c.leaf.UserLimitPercent),
		share[0][0].key, []remedy{share, c.raiseUserLimit()},
	}
}

func (c capacityScene) queueMax() reason {
	scope := []string{c.Scope}
	steps := []string{"100"}
	if q, _ := c.config.Find(c.Scope); q != nil {
		switch maximum := q.Shares[""].Maximum; maximum.Form() {
		case capacity.Percent:
			steps = multiples(maximum[0].Value, 100, 1.5, 2, 4)
		case capacity.Absolute:
			steps = nil
			for _, times := range []int64{2, 4} {
				larger := c.Limit.Times(times)
				steps = append(steps, fmt.Sprintf("[memory=%d,vcores=%d]", larger.Memory, larger.VCores))
			}
		}
	}
	return reason{
		c.atLimit("Queue " + c.Scope + " holds"), settings.QueueMaximumCapacity.Name(scope...),
		[]remedy{ladder(c.scene, settings.QueueMaximumCapacity, scope, steps...)},
	}
}

func (c capacityScene) masterLimit() reason {
	percent := c.leaf.AMPercent("")
	raise := inherited(c, settings.QueueMaxAMPercent, settings.MaxAMPercent, percent, multiples(float64(percent), 1, 2, 5)...)
	r := reason{key: raise[0][0].key, remedies: []remedy{raise}}
	switch {
	case c.config.Calculator.Fits(c.Used.Add(c.Ask), c.Limit):
		r.arithmetic = "Its master would fit now, but the queue looks again only when one of its applications comes or goes."
	case c.Cause == cluster.UserAMLimit:
		r.arithmetic = c.atLimit("This user's masters in "+c.Scope+" are charged") +
			fmt.Sprintf(" That is the guarantee x maximum-am-resource-percent %v x the user's share, rounded up.", percent)
		r.remedies = append(r.remedies, c.raiseUserLimit())
	default:
		r.arithmetic = c.atLimit("The masters activated in "+c.Scope+" are charged") +
			fmt.Sprintf(" That is what the queue may use x maximum-am-resource-percent %v, rounded up.", percent)
	}
	r.arithmetic += " An application gets nothing until it is activated, whatever its priority, and activation is never taken back."
	return r
}

func (c capacityScene) awaitingOffer() reason {
	if c.cell.Allocator == results.Async {
		interval := settings.AsyncInterval
		if c.config.MultiNode {
			return reason{
				fmt.Sprintf("Under multi-node placement a sweep, one every %v, makes few attempts however many nodes there are.", interval.Get(c.values)),
				settings.MultiNodeEnabled.Name(), []remedy{ladder(c.scene, settings.MultiNodeEnabled, nil, "false"), ladder(c.scene, interval, nil, "1")},
			}
		}
		r := reason{key: interval.Name(), remedies: []remedy{ladder(c.scene, interval, nil, "5", "1")}}
		r.arithmetic = fmt.Sprintf("A sweep grants at most one container on each of %d nodes, then sleeps %v. Each grant takes the committer %v.",
			len(c.cell.Nodes), interval.Get(c.values), settings.CostCommit.Get(c.values))
		return r
	}
	perHeartbeat := min(c.config.OffSwitchPerHeartbeat, c.config.GrantsPerHeartbeat)
	return reason{
		c.pace(perHeartbeat, settings.HeartbeatInterval.Get(c.values), "heartbeat"), settings.OffSwitchPerHeartbeat.Name(),
		[]remedy{c.turnAsyncOn(), ladder(c.scene, settings.OffSwitchPerHeartbeat, nil, multiples(float64(perHeartbeat), 100, 4, 10)...)},
	}
}

func (c capacityScene) behindOthers() reason {
	first := "the highest priority, then the oldest application"
	if c.leaf.Ordering == capacity.Fair {
		first = "the application that holds least"
	}
	r := reason{
		arithmetic: fmt.Sprintf("Others are served first: the queue that has used least of its guarantee and, within %s, %s.", c.leaf.Path, first),
		key:        settings.QueueOrdering.Name(c.leaf.Path),
		remedies:   []remedy{ladder(c.scene, settings.QueueOrdering, []string{c.leaf.Path}, "fair")},
	}
	if c.cell.Allocator == results.Sync && c.subject.lasting == nil {
		r.remedies = append(r.remedies, c.awaitingOffer().remedies...) // the line moves faster
	}
	return r
}

// makeRoom adds to a lack of room why nothing is preempted, if others hold some of it.
func (c capacityScene) makeRoom(r reason) reason {
	own := c.Ask.Times(int64(c.subject.containers))
	if others := c.Used.Sub(own).Memory; others <= c.Used.Memory/10 {
		return r
	}
	on := change(c.scene, settings.MonitorEnable, nil, "true")
	within := change(c.scene, settings.IntraQueuePreemption, nil, "true")
	r.remedies = append(r.remedies, remedy{{on}, {on, within}})
	if r.key = on.key; !c.config.Preemption.Enabled {
		r.arithmetic += " Preemption is off, so it waits for other applications' containers to end."
		return r
	}
	r.key = settings.QueueCapacity.Name(c.leaf.Path)
	r.arithmetic += fmt.Sprintf(" Preemption frees room only for a queue that is below its guarantee, %v after it marks a container. "+
		"Within a queue it needs intra-queue preemption, and a higher priority or a user below the limit.", c.config.Preemption.WaitBeforeKill)
	return r
}
