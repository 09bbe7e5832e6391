package capacity

import (
	"fmt"

	"allocbench/allocator/cluster"
	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/reason"
	"allocbench/internal/record"
	"allocbench/internal/settings"
)

// Explain implements [reason.Explainer].
func (Scheduler) Explain(sc reason.Scene) reason.Reason {
	config, err := Config(sc.Settings, sc.Extras)
	if err != nil {
		return reason.Reason{}
	}
	c := scene{Scene: sc, config: config}
	// A queue that is created on demand is not in the tree until it is asked for.
	if c.leaf, _ = config.Find(sc.Queue); c.leaf == nil {
		c.leaf, _, _ = config.Place(policy.Applicant{User: sc.User, Queue: sc.Queue})
	}
	if c.leaf == nil {
		return reason.Reason{}
	}
	switch sc.Cause {
	case cluster.UserLimit:
		return c.userLimit()
	case cluster.QueueMax:
		return c.queueMax()
	case cluster.AMLimit, cluster.UserAMLimit:
		return c.masterLimit()
	case cluster.AppLimit:
		return c.RunningApps(settings.QueueMaxParallelApps, settings.UserMaxParallelApps)
	case cluster.AwaitingOffer:
		return c.awaitingOffer()
	case cluster.BehindOthers:
		return c.behindOthers()
	case cluster.ClusterFull, cluster.NodeFit:
		return c.makeRoom(sc.NoRoom())
	case cluster.LocalityDelay:
		return reason.New(
			fmt.Sprintf("It passes up %d offers for a preferred node before it takes one on the same rack, and more before any other.",
				max(0, min(len(sc.Nodes), config.NodeLocalityDelay))),
			settings.NodeLocalityDelay.Name(),
			reason.Remedy{{reason.Change(sc, settings.NodeLocalityDelay, nil, "0"), reason.Change(sc, settings.RackLocalityDelay, nil, "0")}},
		)
	case cluster.FirstNodeOnly:
		return reason.New(
			"Multi-node placement is on without a sorting policy, so only one node is ever tried, and that one is full.",
			settings.MultiNodePolicy.Name(), reason.Ladder(sc, settings.MultiNodeEnabled, nil, "false"),
		)
	}
	return reason.Reason{}
}

type scene struct {
	reason.Scene
	config *policy.Config
	leaf   *policy.QueueConfig
}

// inherited returns the edits that set a leaf's Key: the queue's own if it has one, else the one
// that it inherits if that is set, else its own again.
func inherited[T any](c scene, own, general *settings.Key[T], present float32, steps ...string) reason.Remedy {
	scope := []string{c.leaf.Path}
	r := reason.Ladder(c.Scene, own, scope, steps...)
	if !own.IsSet(c.Settings, scope...) && (general.IsSet(c.Settings) || c.leaf.Created) {
		r = reason.Ladder(c.Scene, general, nil, steps...)
	}
	return r.From(present)
}

func (c scene) raiseUserLimit() reason.Remedy {
	factor := c.leaf.UserLimitFactor
	if factor < 0 {
		return nil
	}
	return inherited(c, settings.QueueUserLimitFactor, settings.UserLimitFactor, factor, reason.Multiples(float64(factor), 100, 2, 4, 10)...)
}

func (c scene) userLimit() reason.Reason {
	var total cluster.Resources
	label := c.leaf.DefaultLabel
	for _, node := range c.Nodes {
		if node.Label == label {
			total = total.Add(node.Size)
		}
	}
	guarantee := c.config.Allot(label, total)[c.leaf.Path].Guarantee
	held := fmt.Sprintf("The user %q holds %s, which is over the limit of %s", c.User, c.Amount(c.Used), c.Amount(c.Limit))
	if c.IsQueue {
		held = fmt.Sprintf("A user held %s, which is over the limit of %s", c.Amount(c.Used), c.Amount(c.Limit))
	}
	factor := c.leaf.UserLimitFactor
	if byFactor := guarantee.Scale(float64(factor)); factor > 0 && c.Limit.Memory >= byFactor.Memory {
		raise := c.raiseUserLimit()
		return reason.New(
			fmt.Sprintf("%s: the guarantee of %s, %s, x user-limit-factor %v, rounded up. The queue's maximum-capacity has no part in it.",
				held, c.leaf.Path, c.Amount(guarantee), factor),
			raise[0][0].Key, raise,
		)
	}
	share := inherited(c, settings.QueueUserLimitPercent, settings.UserLimitPercent, c.leaf.UserLimitPercent, "100")
	return reason.New(
		fmt.Sprintf("%s: an even share of %s among the users who are waiting, but at least minimum-user-limit-percent, %v%%.",
			held, c.leaf.Path, c.leaf.UserLimitPercent),
		share[0][0].Key, share, c.raiseUserLimit(),
	)
}

func (c scene) queueMax() reason.Reason {
	scope := []string{c.Scope}
	steps := []string{"100"}
	if q, _ := c.config.Find(c.Scope); q != nil {
		switch maximum := q.Shares[""].Maximum; maximum.Form() {
		case policy.Percent:
			steps = reason.Multiples(maximum[0].Value, 100, 1.5, 2, 4)
		case policy.Absolute:
			steps = nil
			for _, times := range []int64{2, 4} {
				larger := c.Limit.Times(times)
				steps = append(steps, fmt.Sprintf("[memory=%d,vcores=%d]", larger.Memory, larger.VCores))
			}
		}
	}
	return reason.New(
		c.AtLimit("Queue "+c.Scope+" holds"), settings.QueueMaximumCapacity.Name(scope...),
		reason.Ladder(c.Scene, settings.QueueMaximumCapacity, scope, steps...),
	)
}

func (c scene) masterLimit() reason.Reason {
	percent := c.leaf.AMPercent("")
	raise := inherited(c, settings.QueueMaxAMPercent, settings.MaxAMPercent, percent, reason.Multiples(float64(percent), 1, 2, 5)...)
	r := reason.Reason{Key: raise[0][0].Key, Remedies: []reason.Remedy{raise}}
	switch {
	case c.config.Calculator.Fits(c.Used.Add(c.Ask), c.Limit):
		r.Text = "Its master would fit now, but the queue looks again only when one of its applications comes or goes."
	case c.Cause == cluster.UserAMLimit:
		r.Text = c.AtLimit("This user's masters in "+c.Scope+" are charged") +
			fmt.Sprintf(" That is the guarantee x maximum-am-resource-percent %v x the user's share, rounded up.", percent)
		r.Remedies = append(r.Remedies, c.raiseUserLimit())
	default:
		r.Text = c.AtLimit("The masters activated in "+c.Scope+" are charged") +
			fmt.Sprintf(" That is what the queue may use x maximum-am-resource-percent %v, rounded up.", percent)
	}
	r.Text += " An application gets nothing until it is activated, whatever its priority, and activation is never taken back."
	return r
}

func (c scene) awaitingOffer() reason.Reason {
	if c.Allocator == record.Async {
		interval := settings.AsyncInterval
		if c.config.MultiNode {
			return reason.New(
				fmt.Sprintf("Under multi-node placement a sweep, one every %v, makes few attempts however many nodes there are.", interval.Get(c.Settings)),
				settings.MultiNodeEnabled.Name(), reason.Ladder(c.Scene, settings.MultiNodeEnabled, nil, "false"), reason.Ladder(c.Scene, interval, nil, "1"),
			)
		}
		r := reason.Reason{Key: interval.Name(), Remedies: []reason.Remedy{reason.Ladder(c.Scene, interval, nil, "5", "1")}}
		r.Text = fmt.Sprintf("A sweep grants at most one container on each of %d nodes, then sleeps %v. Each grant takes the committer %v.",
			len(c.Nodes), interval.Get(c.Settings), settings.CostCommit.Get(c.Settings))
		return r
	}
	perHeartbeat := min(c.config.OffSwitchPerHeartbeat, c.config.GrantsPerHeartbeat)
	return reason.New(
		c.Pace(perHeartbeat, settings.HeartbeatInterval.Get(c.Settings), "heartbeat"), settings.OffSwitchPerHeartbeat.Name(),
		c.TurnAsyncOn(), reason.Ladder(c.Scene, settings.OffSwitchPerHeartbeat, nil, reason.Multiples(float64(perHeartbeat), 100, 4, 10)...),
	)
}

func (c scene) behindOthers() reason.Reason {
	first := "the highest priority, then the oldest application"
	if c.leaf.Ordering == policy.Fair {
		first = "the application that holds least"
	}
	r := reason.Reason{
		Text:     fmt.Sprintf("Others are served first: the queue that has used least of its guarantee and, within %s, %s.", c.leaf.Path, first),
		Key:      settings.QueueOrdering.Name(c.leaf.Path),
		Remedies: []reason.Remedy{reason.Ladder(c.Scene, settings.QueueOrdering, []string{c.leaf.Path}, "fair")},
	}
	if c.Allocator == record.Sync && !c.Lasting {
		r.Remedies = append(r.Remedies, c.awaitingOffer().Remedies...) // the line moves faster
	}
	return r
}

// makeRoom adds to a lack of room why nothing is preempted, if others hold some of it.
func (c scene) makeRoom(r reason.Reason) reason.Reason {
	own := c.Ask.Times(int64(c.Containers))
	if others := c.Used.Sub(own).Memory; others <= c.Used.Memory/10 {
		return r
	}
	on := reason.Change(c.Scene, settings.MonitorEnable, nil, "true")
	within := reason.Change(c.Scene, settings.IntraQueuePreemption, nil, "true")
	r.Remedies = append(r.Remedies, reason.Remedy{{on}, {on, within}})
	if r.Key = on.Key; !c.config.Preemption.Enabled {
		r.Text += " Preemption is off, so it waits for other applications' containers to end."
		return r
	}
	r.Key = settings.QueueCapacity.Name(c.leaf.Path)
	r.Text += fmt.Sprintf(" Preemption frees room only for a queue that is below its guarantee, %v after it marks a container. "+
		"Within a queue it needs intra-queue preemption, and a higher priority or a user below the limit.", c.config.Preemption.WaitBeforeKill)
	return r
}
