package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
	"allocbench/internal/trace"
	"allocbench/internal/yarnconf"
)

// queuesPerGroup is how many generated leaves share a parent.
const queuesPerGroup = 10

// queueTree is queues that benchrun declares for a trace, when the settings have none.
type queueTree struct {
	name, path string
	weight     float64 // of its leaves together
	isLeaf     bool
	children   []*queueTree
	byName     map[string]*queueTree
}

func newQueueTree() *queueTree { return &queueTree{path: "root"} }

// add adds a leaf by its path below root, and reports false if a queue would be both leaf and parent.
func (q *queueTree) add(path string, weight float64) bool {
	q.weight += weight
	name, rest, deeper := strings.Cut(path, ".")
	child := q.byName[name]
	if child == nil {
		child = &queueTree{name: name, path: q.path + "." + name, isLeaf: !deeper}
		if q.byName == nil {
			q.byName = map[string]*queueTree{}
		}
		q.byName[name], q.children = child, append(q.children, child)
	}
	if !deeper {
		child.weight += weight
		return child.isLeaf
	}
	return !child.isLeaf && child.add(rest, weight)
}

// hasQueues reports whether the user has settled the queues.
func (c *Cell) hasQueues() bool {
	return settings.Queues.IsSet(c.Settings, "root") || settings.FairQueues.IsSet(c.Settings, "root")
}

// declareNamedQueues gives an equal guarantee to each queue that a trace or a listed application
// names. The Fair Scheduler does that by itself.
func (c *Cell) declareNamedQueues(names []string, at input.Place) error {
	if c.IsFair() {
		return nil
	}
	if c.hasQueues() {
		return c.noteUnknownQueues(names)
	}
	names = slices.Clone(names)
	for _, app := range c.Scenario.Apps {
		if names = append(names, app.Queue...); len(app.Queue) == 0 {
			names = append(names, "")
		}
	}
	short := map[string]bool{} // names that stand for a leaf whose full path the trace also gives
	for _, name := range names {
		if cut := strings.LastIndexByte(name, '.'); cut >= 0 {
			short[name[cut+1:]] = true
		}
	}
	root := newQueueTree()
	for _, name := range names {
		if name = cmp.Or(name, "default"); short[name] {
			continue
		}
		path, isFull := strings.CutPrefix(name, "root.")
		isPlain := !strings.ContainsAny(path, ", ") && !slices.Contains(strings.Split(path, "."), "") && strings.Count(path, ".") < 20
		if !isPlain || !isFull && strings.Contains(path, ".") || !root.add(path, 1) {
			return at.Errorf("no leaf queue can be made up for the name %.80q; give the cluster's queues with --conf", name)
		}
		short[name] = true
	}
	c.Notes = append(c.Notes, "No queues are configured, so each that the trace names has an equal guarantee and may grow to the whole cluster; give yours with --conf.")
	return c.declare(root, at)
}

// noteUnknownQueues says why applications may be refused, since a trace's results only count them.
func (c *Cell) noteUnknownQueues(names []string) error {
	config, err := yarnconf.Capacity(c.Settings, c.Extras)
	if err != nil {
		return err
	}
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		q, ambiguous := config.Find(cmp.Or(name, "default"))
		return q != nil && q.Leaf && !ambiguous
	})
	if len(unknown) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("%d of the trace's %d queues, such as %.80q, are not configured leaves. "+
			"Unless a mapping places them or the queue is created on demand, their applications are refused and count as unfinished.",
			len(unknown), len(names), cmp.Or(unknown[0], "default")))
	}
	return nil
}

// declareNumberedQueues declares leaves q1 to qN, whose guarantees fall with the square root of
// their number. Many are dealt out to parents g1, g2 and so on.
func (c *Cell) declareNumberedQueues(count int, at input.Place) error {
	root, groups := newQueueTree(), count/queuesPerGroup
	for i := range count {
		path := fmt.Sprint("q", i+1)
		if groups > 1 {
			path = fmt.Sprint("g", i%groups+1, ".", path)
		}
		root.add(path, 1/math.Sqrt(float64(i+1)))
	}
	return c.declare(root, at)
}

// declare writes a tree into the settings. Whatever the user has set stays.
func (c *Cell) declare(root *queueTree, at input.Place) (err error) {
	set := func(key string, value any) {
		if _, isSet := c.Settings.Entry(key); !isSet && err == nil {
			err = c.Settings.Set(key, fmt.Sprint(value), at)
		}
	}
	if c.IsFair() {
		root.walk(func(parent, q *queueTree) {
			set(settings.FairQueues.Name(parent.path), parent.childNames())
			set(settings.FairWeight.Name(q.path), fmt.Sprintf("%.4f", q.weight))
		})
		return err
	}
	var labels []string
	for _, node := range c.Nodes {
		if node.Label != "" && !slices.Contains(labels, node.Label) {
			labels = append(labels, node.Label)
			set(settings.NodeLabelsEnabled.Name(), true)
			set(settings.LabelCapacity.Name(root.path, node.Label), 100)
		}
	}
	percents := map[*queueTree]string{}
	root.walk(func(parent, q *queueTree) {
		if q == parent.children[0] {
			set(settings.Queues.Name(parent.path), parent.childNames())
			parent.divide(percents)
		}
		set(settings.QueueCapacity.Name(q.path), percents[q])
		for _, label := range labels {
			set(settings.LabelCapacity.Name(q.path, label), percents[q])
		}
		if !q.isLeaf {
			return
		}
		// Hadoop's defaults would hold one user, and the count of applications, to the guarantee.
		if !settings.UserLimitFactor.IsSet(c.Settings) {
			set(settings.QueueUserLimitFactor.Name(q.path), math.Ceil(root.weight/q.weight))
		}
		if !settings.QueueDefaultMaxApplications.IsSet(c.Settings) {
			set(settings.QueueMaxApplications.Name(q.path), settings.MaxApplications.Get(c.Settings))
		}
	})
	return err
}

func (q *queueTree) walk(visit func(parent, child *queueTree)) {
	for _, child := range q.children {
		visit(q, child)
		child.walk(visit)
	}
}

func (q *queueTree) childNames() string {
	names := make([]string, len(q.children))
	for i, child := range q.children {
		names[i] = child.name
	}
	return strings.Join(names, ",")
}

// divide gives the children percentages, rounded so that they add up to 100.
func (q *queueTree) divide(percents map[*queueTree]string) {
	const steps = 1e6
	var weight, given float64
	for _, child := range q.children {
		weight += child.weight
		upTo := math.Round(weight / q.weight * steps)
		percents[child] = strconv.FormatFloat((upTo-given)*100/steps, 'f', -1, 64)
		given = upTo
	}
}

// leafShares returns the leaves that a generated load goes to, each with its share of the cluster.
func (c *Cell) leafShares(total cluster.Resources) ([]trace.Share[string], error) {
	if c.IsFair() {
		return c.fairLeafShares("root", 1), nil
	}
	config, err := yarnconf.Capacity(c.Settings, c.Extras)
	if err != nil {
		return nil, err
	}
	var leaves []*capacity.QueueConfig
	named := map[string]int{}
	for q := range config.Queues() {
		if named[q.Name]++; q.Leaf && !q.Stopped {
			leaves = append(leaves, q)
		}
	}
	allotted := config.Allot("", total)
	var shares []trace.Share[string]
	for _, q := range leaves {
		share := trace.Share[string]{Value: q.Name, Weight: float64(allotted[q.Path].Guarantee.Memory)}
		if named[q.Name] > 1 {
			share.Value = q.Path // which only the releases that allow such twins accept
		}
		if share.Weight > 0 {
			shares = append(shares, share)
		}
	}
	return shares, nil
}

func (c *Cell) fairLeafShares(path string, share float64) (shares []trace.Share[string]) {
	children := settings.FairQueues.Get(c.Settings, path)
	switch {
	case len(children) == 0 && path == "root":
		return []trace.Share[string]{{Value: "root.default", Weight: 1}}
	case len(children) == 0 && settings.FairQueueType.Get(c.Settings, path) == "leaf":
		return []trace.Share[string]{{Value: path, Weight: share}}
	}
	weight := func(child string) float64 { return float64(settings.FairWeight.Get(c.Settings, path+"."+child)) }
	var all float64
	for _, child := range children {
		all += weight(child)
	}
	for _, child := range children {
		if weight(child) > 0 {
			shares = append(shares, c.fairLeafShares(path+"."+child, share*weight(child)/all)...)
		}
	}
	return shares
}
