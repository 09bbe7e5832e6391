package explain

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/bench"
	"allocbench/internal/doc"
	"allocbench/internal/settings"
	"allocbench/results"
)

// reason is what stands behind one wait state.
type reason struct {
	arithmetic string
	key        string // the setting responsible, if there is one
	remedies   []remedy
}

// scene is a wait state with all that is needed to account for it.
type scene struct {
	results.Wait
	cell    *bench.Cell
	values  *settings.Values
	subject *subject
	request bench.Request // zero unless the scenario lists the application
}

func account(cell *bench.Cell, s *subject, wait results.Wait) reason {
	sc := scene{Wait: wait, cell: cell, values: cell.Settings, subject: s}
	if request, listed := cell.Request(s.name); listed && !s.isQueue {
		sc.request, sc.values = request, request.Settings
	}
	var r reason
	switch {
	case s.typical.Refusal != "":
	case cell.IsFair():
		r = sc.fairReason()
	default:
		r = sc.capacityReason()
	}
	if r.arithmetic == "" {
		return sc.commonReason()
	}
	return r
}

// commonReason covers the states that do not depend on the policy.
func (sc scene) commonReason() reason {
	switch sc.Cause {
	case cluster.Submitting:
		return sc.startUp("The client starts and submits the application", settings.SparkSubmit.Name())
	case cluster.MasterStart:
		return sc.startUp("The master has its container and is starting", settings.SparkMasterStart.Name())
	case cluster.Launching:
		return sc.startUp("The containers are starting on their nodes", settings.SparkExecutorLaunch.Name())
	case cluster.NotAsking:
		if sc.request.Driver == bench.Spark && settings.SparkDynamic.Get(sc.values) {
			key := settings.SparkBacklogTimeout
			return reason{fmt.Sprintf("Dynamic allocation asks in steps of 1, 2, 4 and so on, one each %v while tasks wait.", key.Get(sc.values)), key.Name(), nil}
		}
		return reason{arithmetic: "The master had not asked for the rest yet."}
	case cluster.Uncollected:
		return sc.uncollected()
	case cluster.MaxAllocation:
		return sc.tooLarge()
	}
	return reason{arithmetic: sc.subject.typical.Refusal}
}

func (sc scene) startUp(what, key string) reason {
	if sc.request.Driver != bench.Spark {
		return reason{arithmetic: what + ", as the scenario sets."}
	}
	return reason{arithmetic: what + ". This is an assumed time, which benchrun calibrate fits to your event logs.", key: key}
}

func (sc scene) uncollected() reason {
	switch sc.request.Driver {
	case bench.Spark:
		first, most := settings.SparkInitialInterval.Get(sc.values), settings.SparkHeartbeatInterval.Get(sc.values)
		calls, at := "", time.Duration(0)
		for pause, n := min(first, most), 0; n < 6; pause, n = min(2*pause, most), n+1 {
			at += pause
			calls += strconv.FormatFloat(at.Seconds(), 'f', -1, 64) + ", "
		}
		return reason{
			fmt.Sprintf("Spark learns of a grant only on its next call. Its pause doubles from %v up to %v, so it calls at %s... s.", first, most, calls),
			settings.SparkHeartbeatInterval.Name(), []remedy{ladder(sc, settings.SparkHeartbeatInterval, nil, "1s", "500ms", "200ms")},
		}
	case bench.Plain:
		key := settings.PlainPollInterval
		return reason{fmt.Sprintf("The master learns of a grant only on its next call, one each %v.", key.Get(sc.values)), key.Name(), nil}
	}
	return reason{arithmetic: "The master learns of a grant only on its next call."}
}

func (sc scene) tooLarge() reason {
	var node cluster.Resources
	for _, spec := range sc.cell.Nodes {
		node = node.Max(spec.Size)
	}
	r := reason{arithmetic: sc.overhead() + "It was refused: " + sc.subject.typical.Refusal + ".", key: settings.MaximumAllocationMB.Name()}
	size, step := sc.request.Size, max(1, settings.MinimumAllocationMB.Get(sc.values))
	var edits []edit
	if size.Memory == 0 {
		size = node
	}
	if key := settings.MaximumAllocationMB; size.Memory > key.Get(sc.values) {
		edits = append(edits, change(sc, key, nil, fmt.Sprint((size.Memory+step-1)/step*step)))
	}
	if key := settings.MaximumAllocationVCores; size.VCores > int64(key.Get(sc.values)) {
		edits = append(edits, change(sc, key, nil, fmt.Sprint(size.VCores)))
		r.key = edits[0].key
	}
	r.remedies = []remedy{{edits}}
	if excess := size.Memory - settings.MaximumAllocationMB.Get(sc.values); excess > 0 {
		r.remedies = append(r.remedies, sc.shrink(excess))
	}
	return r
}

// overhead spells out how a Spark executor's heap becomes its container.
func (sc scene) overhead() string {
	request := sc.request
	if request.Driver != bench.Spark {
		return ""
	}
	return fmt.Sprintf("An executor asks for %s of heap + %s of overhead = %s. ", mb(request.Heap), mb(request.Size.Memory-request.Heap), mb(request.Size.Memory))
}

// shrink is the remedy of asking for less memory.
func (sc scene) shrink(by cluster.MB) remedy {
	heap, key := sc.request.Heap-by, "container-memory"
	if sc.request.Driver == bench.Spark {
		key = settings.SparkExecutor.Memory.Name()
	}
	// Past a half it is another job.
	if by <= 0 || heap < sc.request.Heap/2 {
		return nil
	}
	e := edit{key: key, from: fmt.Sprint(sc.request.Heap, "m"), to: fmt.Sprint(heap, "m"), heap: heap}
	if entry, set := sc.values.Entry(key); set {
		e.place = entry.Place
	}
	return remedy{{e}}
}

// roomForMaster is what a Spark master takes at most, with default sizes.
const roomForMaster cluster.MB = 2048

// noRoom covers cluster-full and node-fit. Making room is up to the policy.
func (sc scene) noRoom() reason {
	free := sc.Limit.Sub(sc.Used)
	r := reason{arithmetic: fmt.Sprintf("Containers hold %s of %s, and the next needs %s.", sc.amount(sc.Used), sc.amount(sc.Limit), sc.amount(sc.Ask))}
	if sc.Cause == cluster.NodeFit {
		r.arithmetic = fmt.Sprintf("%s is free in all, but no node has %s free and unreserved.", sc.amount(free), sc.amount(sc.Ask))
	}
	node := sc.cell.Nodes[0].Size
	step := max(1, settings.MinimumAllocationMB.Get(sc.values))
	perNode := node.Memory / max(1, sc.Ask.Memory)
	if sc.request.Driver == "" || sc.isMaster() || perNode > 16 {
		return r
	}
	if byVCores := node.VCores / max(1, sc.Ask.VCores); sc.countsVCores() && byVCores <= int64(perNode) {
		r.arithmetic += fmt.Sprintf(" A node of %d vcores holds %s of %d, less what masters take.", node.VCores, doc.Plural(byVCores, "container"), sc.Ask.VCores)
		return r
	}
	r.arithmetic += fmt.Sprintf(" %sA node of %s holds %s of %s, with %s left over.",
		sc.overhead(), mb(node.Memory), doc.Plural(int64(perNode), "container"), mb(sc.Ask.Memory), mb(node.Memory-perNode*sc.Ask.Memory))
	if sc.Cause == cluster.NodeFit || len(sc.cell.Nodes) == 1 {
		oneMoreIn := func(room cluster.MB) remedy { return sc.shrink(sc.request.Size.Memory - room/(perNode+1)/step*step) }
		r.remedies = []remedy{append(oneMoreIn(node.Memory), oneMoreIn(node.Memory-roomForMaster)...)}
	}
	return r
}

// isMaster reports whether it is the master's container that waited.
func (sc scene) isMaster() bool { return !sc.subject.started }

func (sc scene) countsVCores() bool {
	return sc.cell.IsFair() || settings.ResourceCalculator.Get(sc.values) == settings.DominantCalculatorClass
}

// amount writes the resources that count.
func (sc scene) amount(r cluster.Resources) string {
	if !sc.countsVCores() || r.VCores >= cluster.Boundless {
		return mb(r.Memory)
	}
	return "<" + sc.cell.Extras.Describe(r) + ">"
}

func mb(size cluster.MB) string { return doc.Count(int64(size)) + " MB" }

// atLimit is the arithmetic that all limits on resources share.
func (sc scene) atLimit(holders string) string {
	return fmt.Sprintf("%s %s, and %s more would pass the limit of %s.", holders, sc.amount(sc.Used), sc.amount(sc.Ask), sc.amount(sc.Limit))
}

// runningApps accounts for a limit on how many applications a queue or a user may run.
func (sc scene) runningApps(ofQueue, ofUser *settings.Key[int]) reason {
	key := ofQueue
	name, isUser := strings.CutPrefix(sc.Scope, cluster.UserScope)
	if isUser {
		key = ofUser
	}
	limit := sc.Limit.VCores
	raise := ladder(sc, key, []string{name}, multiples(float64(limit), 10_000, 2, 4)...).from(limit)
	return reason{fmt.Sprintf("%s runs %s, and may run %d.", sc.Scope, doc.Plural(sc.Used.VCores, "application"), limit), key.Name(name), []remedy{raise}}
}

// pace is the arithmetic of waiting for offers.
func (sc scene) pace(perOffer int, per time.Duration, offer string) string {
	nodes := len(sc.cell.Nodes)
	rate := float64(nodes*perOffer) / per.Seconds()
	text := fmt.Sprintf("%s x %s for each %s, one every %v, make at most %s a second",
		doc.Plural(nodes, "node"), doc.Plural(perOffer, "container"), offer, per, doc.Number(rate))
	if sc.subject.requested < 2 {
		return text + "."
	}
	return fmt.Sprintf("%s, so %s take about %s.", text, doc.Count(sc.subject.requested), doc.Duration(float64(sc.subject.requested)/rate))
}

func (sc scene) turnAsyncOn() remedy {
	key := sc.cell.AsyncKey()
	return remedy{{{key: key.Name(), from: "false", to: "true", place: key.Place(sc.values), allocator: results.Async}}}
}
