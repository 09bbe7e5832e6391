package reason

import (
	"fmt"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/record"
	"allocbench/internal/settings"
)

// tooLarge accounts for a refusal by the maximum allocation.
func (sc Scene) tooLarge() Reason {
	var node cluster.Resources
	for _, spec := range sc.Nodes {
		node = node.Max(spec.Size)
	}
	r := Reason{Text: sc.overhead() + "It was refused: " + sc.Refusal + ".", Key: settings.MaximumAllocationMB.Name()}
	size, step := sc.Request.Size, max(1, settings.MinimumAllocationMB.Get(sc.Settings))
	var edits []Edit
	if size.Memory == 0 {
		size = node
	}
	if key := settings.MaximumAllocationMB; size.Memory > key.Get(sc.Settings) {
		edits = append(edits, Change(sc, key, nil, fmt.Sprint((size.Memory+step-1)/step*step)))
	}
	if key := settings.MaximumAllocationVCores; size.VCores > int64(key.Get(sc.Settings)) {
		edits = append(edits, Change(sc, key, nil, fmt.Sprint(size.VCores)))
		r.Key = edits[0].Key
	}
	r.Remedies = []Remedy{{edits}}
	if excess := size.Memory - settings.MaximumAllocationMB.Get(sc.Settings); excess > 0 {
		r.Remedies = append(r.Remedies, sc.shrink(excess))
	}
	return r
}

// overhead spells out how a heap becomes its container.
func (sc Scene) overhead() string {
	request := sc.Request
	if request.Heap == request.Size.Memory {
		return ""
	}
	return fmt.Sprintf("%s asks for %s of heap + %s of overhead = %s. ", strings.ToUpper(request.Noun[:1])+request.Noun[1:], mb(request.Heap), mb(request.Size.Memory-request.Heap), mb(request.Size.Memory))
}

// shrink is the remedy of asking for less memory.
func (sc Scene) shrink(by cluster.MB) Remedy {
	heap, key := sc.Request.Heap-by, sc.Request.HeapKey
	// Past a half it is another job.
	if by <= 0 || heap < sc.Request.Heap/2 {
		return nil
	}
	e := Edit{Key: key, From: fmt.Sprint(sc.Request.Heap, "m"), To: fmt.Sprint(heap, "m"), Heap: heap}
	if entry, set := sc.Settings.Entry(key); set {
		e.Place = entry.Place
	}
	return Remedy{{e}}
}

// roomForMaster is what a Spark master takes at most, with default sizes.
const roomForMaster cluster.MB = 2048

// NoRoom covers cluster-full and node-fit. Making room is up to the policy.
func (sc Scene) NoRoom() Reason {
	free := sc.Limit.Sub(sc.Used)
	r := Reason{Text: fmt.Sprintf("Containers hold %s of %s, and the next needs %s.", sc.Amount(sc.Used), sc.Amount(sc.Limit), sc.Amount(sc.Ask))}
	if sc.Cause == cluster.NodeFit {
		r.Text = fmt.Sprintf("%s is free in all, but no node has %s free and unreserved.", sc.Amount(free), sc.Amount(sc.Ask))
	}
	node := sc.Nodes[0].Size
	step := max(1, settings.MinimumAllocationMB.Get(sc.Settings))
	perNode := node.Memory / max(1, sc.Ask.Memory)
	if sc.Request.Size.IsZero() || !sc.Started || perNode > 16 {
		return r
	}
	if byVCores := node.VCores / max(1, sc.Ask.VCores); sc.CountsVCores && byVCores <= int64(perNode) {
		r.Text += fmt.Sprintf(" A node of %d vcores holds %s of %d, less what masters take.", node.VCores, doc.Plural(byVCores, "container"), sc.Ask.VCores)
		return r
	}
	r.Text += fmt.Sprintf(" %sA node of %s holds %s of %s, with %s left over.",
		sc.overhead(), mb(node.Memory), doc.Plural(int64(perNode), "container"), mb(sc.Ask.Memory), mb(node.Memory-perNode*sc.Ask.Memory))
	if sc.Cause == cluster.NodeFit || len(sc.Nodes) == 1 {
		oneMoreIn := func(room cluster.MB) Remedy { return sc.shrink(sc.Request.Size.Memory - room/(perNode+1)/step*step) }
		r.Remedies = []Remedy{append(oneMoreIn(node.Memory), oneMoreIn(node.Memory-roomForMaster)...)}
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

// RunningApps accounts for a limit on how many applications a queue or a user may run.
func (sc Scene) RunningApps(ofQueue, ofUser *settings.Key[int]) Reason {
	key := ofQueue
	name, isUser := strings.CutPrefix(sc.Scope, cluster.UserScope)
	if isUser {
		key = ofUser
	}
	limit := sc.Limit.VCores
	raise := Ladder(sc, key, []string{name}, Multiples(float64(limit), 10_000, 2, 4)...).From(limit)
	return Reason{fmt.Sprintf("%s runs %s, and may run %d.", sc.Scope, doc.Plural(sc.Used.VCores, "application"), limit), key.Name(name), []Remedy{raise}}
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

// TurnAsyncOn is the remedy of changing the allocator.
func (sc Scene) TurnAsyncOn() Remedy {
	key := sc.AsyncKey
	return Remedy{{{Key: key.Name(), From: "false", To: "true", Place: key.Place(sc.Settings), Allocator: record.Async}}}
}
