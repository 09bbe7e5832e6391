package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
)

// DeclareNamed implements [scheduler.Scheduler]. The queues get equal guarantees.
func (s Scheduler) DeclareNamed(v *settings.Values, load scheduler.NamedQueues) ([]string, error) {
	if settings.Queues.IsSet(v, root) {
		return noteUnknownQueues(v, load)
	}
	names := slices.Concat(load.Traced, load.Listed)
	covered := map[string]bool{} // names that have their leaf, such as a short one whose full path is also given
	for _, name := range names {
		if cut := strings.LastIndexByte(name, '.'); cut >= 0 {
			covered[name[cut+1:]] = true
		}
	}
	tree := scheduler.NewTree()
	for _, name := range names {
		if name = cmp.Or(name, "default"); covered[name] {
			continue
		}
		path, isFull := strings.CutPrefix(name, "root.")
		isPlain := !strings.ContainsAny(path, ", ") && !slices.Contains(strings.Split(path, "."), "") && strings.Count(path, ".") < 20
		if !isPlain || !isFull && strings.Contains(path, ".") || !tree.Add(path, 1) {
			return nil, load.At.Errorf("no leaf queue can be made up for the name %.80q; give the cluster's queues with --conf", name)
		}
		covered[name] = true
	}
	const note = "No queues are configured, so each that the trace names has an equal guarantee and may grow to the whole cluster; give yours with --conf."
	return []string{note}, s.Declare(v, tree, load.Nodes, load.At)
}

// noteUnknownQueues says why applications may be refused, since a trace's results only count them.
func noteUnknownQueues(v *settings.Values, load scheduler.NamedQueues) ([]string, error) {
	config, err := Config(v, load.Extras)
	if err != nil {
		return nil, err
	}
	unknown := slices.DeleteFunc(slices.Clone(load.Traced), func(name string) bool {
		q, ambiguous := config.Find(cmp.Or(name, "default"))
		return q != nil && q.Leaf && !ambiguous
	})
	if len(unknown) == 0 {
		return nil, nil
	}
	return []string{fmt.Sprintf("%d of the trace's %d queues, such as %.80q, are not configured leaves. "+
		"Unless a mapping places them or the queue is created on demand, their applications are refused and count as unfinished.",
		len(unknown), len(load.Traced), cmp.Or(unknown[0], "default"))}, nil
}

// Declare implements [scheduler.Scheduler]. A queue has the same share of every partition.
func (Scheduler) Declare(v *settings.Values, tree *scheduler.Tree, nodes []cluster.NodeSpec, at input.Place) error {
	f := settings.Filler{Values: v, At: at}
	var labels []string
	for _, node := range nodes {
		if node.Label != "" && !slices.Contains(labels, node.Label) {
			labels = append(labels, node.Label)
			f.Set(settings.NodeLabelsEnabled.Name(), true)
			f.Set(settings.LabelCapacity.Name(root, node.Label), 100)
		}
	}
	tree.Parents(func(parent *scheduler.Tree, children string) {
		f.Set(settings.Queues.Name(parent.Path), children)
		for i, percent := range percentages(parent) {
			q := parent.Children[i]
			f.Set(settings.QueueCapacity.Name(q.Path), percent)
			for _, label := range labels {
				f.Set(settings.LabelCapacity.Name(q.Path, label), percent)
			}
			// Hadoop's defaults would hold one user, and the count of applications, to the guarantee.
			if q.IsLeaf && !settings.UserLimitFactor.IsSet(v) {
				f.Set(settings.QueueUserLimitFactor.Name(q.Path), math.Ceil(tree.Weight/q.Weight))
			}
			if q.IsLeaf && !settings.QueueDefaultMaxApplications.IsSet(v) {
				f.Set(settings.QueueMaxApplications.Name(q.Path), settings.MaxApplications.Get(v))
			}
		}
	})
	return f.Err
}

// percentages returns the children's capacities, rounded so that they add up to 100.
func percentages(parent *scheduler.Tree) (percents []string) {
	const steps = 1e6
	var weight, given float64
	for _, child := range parent.Children {
		weight += child.Weight
		upTo := math.Round(weight / parent.Weight * steps)
		percents = append(percents, strconv.FormatFloat((upTo-given)*100/steps, 'f', -1, 64))
		given = upTo
	}
	return percents
}

// Leaves implements [scheduler.Scheduler]. It leaves out those that are stopped or have no guarantee.
func (Scheduler) Leaves(v *settings.Values, extras cluster.Extras, total cluster.Resources) (leaves []scheduler.Leaf, err error) {
	config, err := Config(v, extras)
	if err != nil {
		return nil, err
	}
	named := map[string]int{}
	for q := range config.Queues() {
		named[q.Name]++
	}
	allotted := config.Allot("", total)
	for q := range config.Queues() {
		leaf := scheduler.Leaf{Name: q.Name, Weight: float64(allotted[q.Path].Guarantee.Memory)}
		if named[q.Name] > 1 {
			leaf.Name = q.Path // the releases that allow a repeated name also accept a path
		}
		if q.Leaf && !q.Stopped && leaf.Weight > 0 {
			leaves = append(leaves, leaf)
		}
	}
	return leaves, nil
}
