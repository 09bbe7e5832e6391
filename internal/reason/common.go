package reason

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/settings"
)

// TooLarge accounts for a refusal by the maximum allocation. A queue may have a lower one than the cluster's:
// raise returns the edits that lift that to a size.
func (sc Scene) TooLarge(maximum cluster.Resources, raise func(size cluster.Resources) []Edit) Reason {
	size, step := sc.Request.Size, max(1, settings.MinimumAllocationMB.Get(sc.Settings))
	if size = size.Max(sc.Ask).Max(sc.Master); size.Memory == 0 {
		size = sc.largestNode()
	}
	size.Memory = (size.Memory + step - 1) / step * step
	edits := raise(size)
	if key := settings.MaximumAllocationMB; size.Memory > key.Get(sc.Settings) {
		edits = append(edits, Change(sc, key, nil, fmt.Sprint(size.Memory)))
	}
	if key := settings.MaximumAllocationVCores; size.VCores > int64(key.Get(sc.Settings)) && sc.CountsVCores || size.VCores > maximum.VCores && edits == nil {
		edits = append(edits, Change(sc, key, nil, fmt.Sprint(size.VCores)))
	}
	r := New(sc.overhead()+"It was refused: "+sc.Refusal+".", settings.MaximumAllocationMB.Name(), sc.shrink(maximum.Memory))
	if edits != nil {
		r.Key, r.Remedies = edits[0].Key, append([]Remedy{{edits}}, r.Remedies...)
	}
	return r
}

func (sc Scene) largestNode() (node cluster.Resources) {
	for _, spec := range sc.Nodes {
		node = node.Max(spec.Size)
	}
	return node
}

// Total adds up the nodes that have a label.
func (sc Scene) Total(label string) (total cluster.Resources) {
	for _, node := range sc.Nodes {
		if node.Label == label {
			total = total.Add(node.Size)
		}
	}
	return total
}

// The first two dimensions of [cluster.Resources].
const (
	memory = iota
	vcores
)

// binding returns the resource of which the fewest more containers fit, under the limit or, if there is room
// in all, on one node.
func (sc Scene) binding() (dimension int) {
	room, ask := sc.Limit.Sub(sc.Used).Array(), sc.Ask.Array()
	if sc.Cause == cluster.NodeFit || sc.Cause == cluster.ClusterFull && sc.Used.Add(sc.Ask).FitsIn(sc.Limit) {
		room = sc.largestNode().Array()
	}
	for i := 1; i < len(ask) && sc.CountsVCores; i++ {
		if ask[i] > 0 && max(0, room[i])/ask[i] < max(0, room[dimension])/max(1, ask[dimension]) {
			dimension = i
		}
	}
	return dimension
}

// LargerLimits returns limits that each hold some more containers than the present one, up to most.
func (sc Scene) LargerLimits(most cluster.Resources) (limits []cluster.Resources) {
	counts := append(Between(0.9, float64(most.Memory/max(1, sc.Ask.Memory)+1)), float64(max(1, sc.Requested-sc.Containers)))
	slices.Sort(counts)
	for _, more := range counts {
		limit := sc.Limit.Max(sc.Used.Add(sc.Ask.Times(int64(more))).Min(most))
		if limit != sc.Limit && !slices.Contains(limits, limit) {
			limits = append(limits, limit)
		}
	}
	return limits
}

// NoRoom covers cluster-full and node-fit. Making room is up to the policy.
func (sc Scene) NoRoom() Reason {
	free := sc.Limit.Sub(sc.Used)
	r := Reason{Text: fmt.Sprintf("Containers hold %s of %s, and the next needs %s.", sc.Amount(sc.Used), sc.Amount(sc.Limit), sc.Amount(sc.Ask))}
	if sc.Cause == cluster.NodeFit {
		r.Text = fmt.Sprintf("%s is free in all, but no node has %s free and unreserved.", sc.Amount(free), sc.Amount(sc.Ask))
	}
	node, binding := sc.largestNode(), sc.binding()
	has, needs := node.Array()[binding], max(1, sc.Ask.Array()[binding])
	perNode := has / needs
	switch {
	case !sc.asksForTasks() || perNode > 16:
	case binding != memory:
		name := append([]string{"vcores"}, sc.Extras...)[binding-1]
		r.Text += fmt.Sprintf(" A node of %d %s holds %s of %d", has, name, doc.Plural(perNode, "container"), needs)
		if binding == vcores {
			r.Text += ", less what masters take"
		}
		r.Text += "."
	default:
		r.Text += fmt.Sprintf(" %sA node of %s holds %s of %s, with %s left over.",
			sc.overhead(), mb(node.Memory), doc.Plural(perNode, "container"), mb(sc.Ask.Memory), mb(node.Memory%sc.Ask.Memory))
	}
	return r
}

// Amount writes the resources that count.
func (sc Scene) Amount(r cluster.Resources) string {
	if !sc.CountsVCores || r.VCores >= cluster.Boundless {
		return mb(r.Memory)
	}
	return "<" + sc.Extras.Describe(r) + ">"
}

func mb(size cluster.MB) string { return doc.Count(int64(size)) + " MB" }

// AtLimit is the arithmetic that all limits on resources share.
func (sc Scene) AtLimit(holders string) string {
	return fmt.Sprintf("%s %s, and %s more would pass the limit of %s.", holders, sc.Amount(sc.Used), sc.Amount(sc.Ask), sc.Amount(sc.Limit))
}

// RunningApps accounts for a limit on how many applications a queue or a user may run. Each key comes with
// the one that gives its default.
func (sc Scene) RunningApps(ofQueue, ofAllQueues, ofUser, ofAllUsers *settings.Key[int]) Reason {
	own, general := ofQueue, ofAllQueues
	name, isUser := strings.CutPrefix(sc.Scope, cluster.UserScope)
	if isUser {
		own, general = ofUser, ofAllUsers
	}
	limit := int(sc.Limit.VCores)
	raise := Inherited(sc, own, general, name, WholeSteps(limit, 100*max(1, limit))...).From(strconv.Itoa(limit))
	return New(fmt.Sprintf("%s runs %s, and may run %d.", sc.Scope, doc.Plural(sc.Used.VCores, "application"), limit), raise.Key(), raise)
}

// Pace is the arithmetic of waiting for offers.
func (sc Scene) Pace(perOffer int, per time.Duration, offer string) string {
	nodes := len(sc.Nodes)
	rate := float64(nodes*perOffer) / per.Seconds()
	text := fmt.Sprintf("%s x %s for each %s, one every %v, make at most %s a second",
		doc.Plural(nodes, "node"), doc.Plural(perOffer, "container"), offer, per, doc.Number(rate))
	if sc.Requested < 2 {
		return text + "."
	}
	return fmt.Sprintf("%s, so %s take about %s.", text, doc.Count(sc.Requested), doc.Duration(float64(sc.Requested)/rate))
}
