package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/load"
	"allocbench/internal/scenario"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/sim"
)

// sizeMadeUpLoad makes up the load for the first baseline that describes a cluster. With none, the load is
// sized for this one.
func (c *compiler) sizeMadeUpLoad(p *Plan) {
	for _, s := range c.Scenario.Baselines(load.SizesNodes) {
		base, err := configure(s)
		if err != nil || !base.saysAsMuchAs(c) || base.Real && base.pinDefaults() != nil || base.BuildNodes() != nil {
			continue
		}
		if c.Sized, err = base.buildLoads(); err == nil {
			p.sizedFor = base.baseline(c.Scenario)
			return
		}
	}
	p.sizedFor = c.baseline(c.Scenario)
}

// saysAsMuchAs reports whether c leaves none of the nodes' sizes, or the queues, to a default where other has them.
func (c *compiler) saysAsMuchAs(other *compiler) bool {
	count, memory, vcores := c.openSizes()
	otherCount, otherMemory, otherVCores := other.openSizes()
	lacksNodes := len(c.Nodes) == 0 && (count && !otherCount || memory && !otherMemory || vcores && !otherVCores && c.Real)
	return !lacksNodes && (schedulers.HasQueues(c.Settings) || !schedulers.HasQueues(other.Settings))
}

// baseline writes down what s overrides, with the values that c's files gave.
func (c *compiler) baseline(s *scenario.Scenario) (sized scenario.Settings) {
	for _, before := range s.SizedFor.Settings {
		before.Value = ""
		if entry, ok := c.Settings.Entry(before.Key); ok {
			before = entry
		}
		sized = append(sized, before)
	}
	return sized
}

// LoadDigest is equal for plans that are offered the same work, whatever their settings and nodes. The
// measured listed applications are no part of it, and it is empty if there is nothing else.
func (p *Plan) LoadDigest() (string, error) {
	var demands []any
	for _, l := range p.offered {
		if portable, ok := l.(load.Portable); ok {
			demands = append(demands, portable.Demand())
		} else {
			demands = append(demands, l)
		}
	}
	if background := p.Listed.Background(); background.Len() > 0 {
		demands = append(demands, background.Groups)
	}
	if len(demands) == 0 {
		return "", nil
	}
	digest := sha256.New()
	err := json.NewEncoder(digest).Encode(demands)
	return hex.EncodeToString(digest.Sum(nil)[:16]), err
}

// WithLoadOf puts another plan's applications and events on this one's nodes and settings.
func (p *Plan) WithLoadOf(other *Plan) (*Plan, error) {
	d := p.draft()
	if shared := min(len(d.Extras), len(other.Extras)); !slices.Equal(d.Extras[:shared], other.Extras[:shared]) {
		return nil, input.Errorf("the two clusters list their resource types differently (%v and %v); give them in one order", d.Extras, other.Extras)
	} else if len(other.Extras) > shared {
		d.Extras = other.Extras
	}
	d.Events, d.Warmup, d.Window = other.Events, other.Warmup, other.Window
	return p.carrying(other, d)
}

// draft returns a copy of the cluster that a load may change.
func (p *Plan) draft() *load.Draft {
	d := &load.Draft{Cluster: p.Cluster, Scenario: &scenario.Scenario{}}
	d.Settings, d.Extras = p.Settings.Clone(), slices.Clone(p.Extras)
	return d
}

// carrying returns p on the draft's cluster, with the load of from.
func (p *Plan) carrying(from *Plan, d *load.Draft) (*Plan, error) {
	moved := *p
	moved.Listed, moved.Deadline, moved.offered, moved.Selection = from.Listed, from.Deadline, slices.Clone(from.offered), Selection{}
	for _, group := range from.Listed.Groups {
		d.Scenario.Apps = append(d.Scenario.Apps, group.App)
		if _, err := d.NodeIDs(group.Prefer, group.PlaceOf("prefer")); err != nil {
			return nil, err
		}
	}
	if len(d.Nodes) != len(from.Nodes) && slices.ContainsFunc(d.Events, func(e sim.Event) bool { return e.Kind == sim.LoseNode || e.Kind == sim.LoseHeartbeats }) {
		return nil, input.Errorf("the events name nodes by number, so the count of nodes cannot change")
	}
	for i, l := range moved.offered {
		var err error
		if portable, ok := l.(load.Portable); ok {
			moved.offered[i], err = portable.On(d)
		} else if l.Traits().Resident && !startsWith(d.Nodes, from.Nodes) {
			err = input.Errorf("running containers cannot move: keep the %d nodes that they are on, and add to those", len(from.Nodes))
		}
		if err != nil {
			return nil, err
		}
	}
	moved.Cluster, moved.Loads, moved.Assumption = d.Cluster, moved.offered, cmp.Or(d.Assumption, from.Assumption)
	return moved.Selecting(from.Selection)
}

// startsWith reports whether each of the first nodes has at least the room of its counterpart.
func startsWith(nodes, first []cluster.NodeSpec) bool {
	holds := func(node, was cluster.NodeSpec) bool { return node.Label == was.Label && was.Size.FitsIn(node.Size) }
	return len(nodes) >= len(first) && slices.EqualFunc(nodes[:len(first)], first, holds)
}
