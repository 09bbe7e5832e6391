package conform

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// leafQueue is somewhere that an application can be submitted to.
type leafQueue struct {
	name     string
	labelled bool
}

// capacityForm is the way in which a tree's capacities are written.
type capacityForm int

const (
	percentages capacityForm = iota
	weights
	amounts
)

// queueDraft is a queue under construction.
type queueDraft struct {
	path      string
	form      capacityForm
	guarantee cluster.Resources // if the form is amounts
	labelled  bool
}

func (g *generator) queues() {
	root := queueDraft{path: "root", form: pick(g, percentages, percentages, percentages, weights, weights, amounts, amounts, amounts), labelled: g.labels}
	if g.labels {
		root.form = pick(g, percentages, percentages, weights)
		g.Set(settings.LabelCapacity.Name("root", label), 100)
	}
	root.form = g.form(root.form)
	for _, node := range g.Nodes {
		root.guarantee = root.guarantee.Add(node.resources())
	}
	// Guarantees that add up to more than the cluster are scaled down.
	root.guarantee = root.guarantee.Scale(pick(g, 0.8, 1, 1, 1.5))
	g.children(root, []string{"a", "b", "c", "d"}[:pick(g, 1, 2, 2, 2, 3, 3, 4)])
	if g.chance(18) {
		g.mappings()
	}
}

// split returns count percentages that add up to 100.
func (g *generator) split(count int) []float64 {
	parts := make([]float64, count)
	if count == 2 && g.chance(15) {
		return []float64{50, 50}
	}
	left := 100.0
	for i := range count - 1 {
		parts[i] = min(left, pick(g, 0, 10, 12.5, 20, 20, 25, 30, 33, 40, 60, 70))
		left -= parts[i]
	}
	parts[count-1] = left
	return parts
}

func (g *generator) children(parent queueDraft, names []string) {
	g.Set(settings.Queues.Name(parent.path), strings.Join(names, ","))
	byPriority := len(names) > 1 && g.chance(45)
	if byPriority {
		g.Set(settings.QueueOrdering.Name(parent.path), "priority-utilization")
	}
	shares, labelShares := g.split(len(names)), g.split(len(names))
	for parent.form == amounts && slices.Contains(shares, 0) { // Hadoop takes [memory=0] for a percentage
		shares = g.split(len(names))
	}
	for i, name := range names {
		q := queueDraft{path: parent.path + "." + name, form: parent.form, guarantee: parent.guarantee.Scale(shares[i] / 100)}
		g.capacity(q, shares[i])
		if q.labelled = parent.labelled && labelShares[i] > 0; parent.labelled {
			g.labelCapacity(q, labelShares[i])
		}
		if byPriority {
			g.Set(settings.QueuePriority.Name(q.path), g.IntN(4))
		}
		g.maybe(9, settings.QueueMaxParallelApps.Name(q.path), 1, 2)
		switch nests := parent.path == "root" && shares[i] > 0; {
		case nests && g.chance(20):
			g.children(q, []string{name + "1", name + "2"})
		case nests && q.form != amounts && !g.labels && g.chance(19) && g.has(settings.QueueAutoCreateLegacy.Name(q.path)):
			g.autoCreatingParent(q)
		default:
			g.leaf(q.path)
			g.leaves = append(g.leaves, &leafQueue{name, q.labelled})
			if len(g.leaves) > 1 {
				g.maybe(12, settings.QueueState.Name(q.path), "STOPPED")
			}
		}
	}
}

func (g *generator) capacity(q queueDraft, percent float64) {
	capacity, maximum := settings.QueueCapacity.Name(q.path), settings.QueueMaximumCapacity.Name(q.path)
	switch q.form {
	case percentages:
		g.Set(capacity, percent)
	case weights:
		g.Set(capacity, fmt.Sprint(percent/10, "w"))
	case amounts:
		g.Set(capacity, g.amount(q.guarantee))
		if strings.Count(q.path, ".") == 1 {
			g.maybe(40, maximum, g.amount(q.guarantee.Add(cluster.Resources{Memory: 4096, VCores: 4, Extra1: 1})), g.amount(q.guarantee.Times(2)))
		}
		return
	}
	g.maybe(35, maximum, max(percent, 30), max(percent, 50), min(100, percent+15), max(percent, 80))
}

func (g *generator) amount(r cluster.Resources) string {
	if g.gpus {
		return fmt.Sprintf("[memory=%d,vcores=%d,%s=%d]", r.Memory, r.VCores, gpu, r.Extra1)
	}
	return fmt.Sprintf("[memory=%d,vcores=%d]", r.Memory, r.VCores)
}

func (g *generator) labelCapacity(q queueDraft, percent float64) {
	g.Set(settings.QueueLabels.Name(q.path), label)
	capacity := fmt.Sprint(percent)
	if q.form == weights {
		capacity = fmt.Sprint(percent/10, "w")
	}
	g.Set(settings.LabelCapacity.Name(q.path, label), capacity)
	g.maybe(25, settings.LabelMaximumCapacity.Name(q.path, label), max(percent, 50), max(percent, 75))
}

// leaf sets what a leaf, or a template for leaves, can have beside its capacity.
func (g *generator) leaf(path string) {
	g.maybe(70, settings.QueueUserLimitFactor.Name(path), 0.5, 1.5, 2, 4, 10, 10, -1, -1)
	g.maybe(60, settings.QueueUserLimitPercent.Name(path), 10, 25, 33, 50)
	if g.chance(35) {
		g.Set(settings.QueueOrdering.Name(path), "fair")
		g.maybe(40, settings.QueueSizeBasedWeight.Name(path), true)
	}
	if strings.Contains(path, "template") {
		return
	}
	g.maybe(30, settings.QueueUserWeight.Name(path, pick(g, users...)), 0.25, 0.5, 0.75)
	if percent := g.Config[settings.QueueUserLimitPercent.Name(path)]; percent != "" {
		g.maybe(30, settings.QueueUserWeight.Name(path, pick(g, users...)), 1.5, 2)
	}
	g.maybe(12, settings.QueueMaxAMPercent.Name(path), 0.1, 0.25, 0.6)
	g.maybe(12, settings.QueueMaxApplications.Name(path), 1, 2, 3)
	g.maybe(10, settings.QueueDefaultPriority.Name(path), 1, 3)
}

// autoCreatingParent makes a parent whose leaves are created on demand, in either of Hadoop's two ways.
func (g *generator) autoCreatingParent(q queueDraft) {
	name := strings.TrimPrefix(q.path, "root.")
	if g.chance(50) && g.has(settings.QueueAutoCreate.Name(q.path)) {
		g.Set(settings.QueueAutoCreate.Name(q.path), true)
		g.maybe(50, settings.QueueCapacity.Name(q.path+settings.LeafTemplate), "2w", "3w")
		g.maybe(30, settings.QueueMaximumCapacity.Name(q.path+settings.LeafTemplate), 40, 70)
		g.leaf(q.path + settings.LeafTemplate)
		g.leaves = append(g.leaves, &leafQueue{name: q.path + ".new1"}, &leafQueue{name: q.path + pick(g, ".new2", ".mid.new2")})
		return
	}
	g.Set(settings.QueueAutoCreateLegacy.Name(q.path), true)
	g.Set(settings.QueueCapacity.Name(q.path+settings.LegacyTemplate), pick(g, 25, 40, 60))
	g.maybe(30, settings.QueueMaximumCapacity.Name(q.path+settings.LegacyTemplate), 60, 80)
	g.leaf(q.path + settings.LegacyTemplate)
	g.mapping("u:%user:" + name + ".%user")
	g.leaves = append(g.leaves, &leafQueue{})
}

func (g *generator) mappings() {
	named := slices.DeleteFunc(slices.Clone(g.leaves), func(q *leafQueue) bool { return q.name == "" })
	if len(named) == 0 {
		return
	}
	for range g.between(1, 3) {
		g.mapping(pick(g, "u:ann:", "u:bob:", "u:cy:", "g:eng:", "g:ops:") + pick(g, named...).name)
	}
	g.maybe(50, settings.QueueMappingsOverride.Name(), true)
	g.leaves = append(g.leaves, &leafQueue{})
}

// mapping puts a queue mapping ahead of those so far.
func (g *generator) mapping(rule string) {
	key := settings.QueueMappings.Name()
	g.Set(key, strings.TrimSuffix(rule+","+g.Config[key], ","))
}
