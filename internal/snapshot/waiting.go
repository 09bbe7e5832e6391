package snapshot

import (
	"strings"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot/reply"
)

// Waiting is what the replies say of an application's wait.
type Waiting struct {
	Age time.Duration // since its submission
	// Activated says that it may be given containers, although it holds none.
	Activated bool
	// Reserved lists the nodes that are reserved for its first ask, or for its master.
	Reserved []cluster.NodeID
	// Reported is the limit that the ResourceManager's diagnostic names, if it names one.
	Reported cluster.Cause
	// AMLimits is set if it may still be waiting to be activated, in a queue that keeps its limits.
	AMLimits *AMLimits
}

// AMLimits are the limits on masters that a queue worked out when it last looked at its pending
// applications. It looks again only when one comes or goes, or on a refresh, so they can be old.
type AMLimits struct {
	Queue, User cluster.Resources // zero if the reply does not say
	// Under is the queue's settings that they were worked out under; see [LimitKeeper].
	Under map[string]float64
}

// LimitKeeper is a scheduler whose queues keep [AMLimits]. Both methods give a leaf's settings by
// the same names, so that a change since the snapshot can be told.
type LimitKeeper interface {
	// ReplySettings returns those that the reply shows. total is the partition's size.
	ReplySettings(leaf *reply.Queue, label string, total cluster.MB) map[string]float64
	// LeafSettings returns a function that gives them all, for any of the queues.
	LeafSettings(v *settings.Values, extras cluster.Extras, nodes []cluster.NodeSpec, queues []string) (func(queue, label string) map[string]float64, error)
}

// diagnostics are the fixed phrases in what a ResourceManager says of an application that waits for
// its master. Nothing else is kept of that text, which can name hosts.
var diagnostics = []struct {
	phrase    string
	cause     cluster.Cause
	activated bool
}{
	{"Queue's AM resource limit exceeded", cluster.AMLimit, false},
	{"User's AM resource limit exceeded", cluster.UserAMLimit, false},
	{"User capacity has reached its maximum limit", cluster.UserLimit, true},
	{"Application is Activated", "", true},
	// The Fair Scheduler says "not yet activated" before each of these, even of one that is runnable.
	{"has reached the maximum limit of runnable applications", cluster.AppLimit, false},
	{"exceeds maximum AM resource allowed", cluster.AMLimit, true},
	{"exceeds current queue or its parents maximum resource allowed", cluster.QueueMax, true},
	{"exceeds the available resources of the node", "", true},
}

func readWaiting(entry reply.Object, holdsAny bool) Waiting {
	const longestMillis = 5 * 365 * 24 * 3600 * 1000
	w := Waiting{Age: time.Duration(min(max(0, entry.Field("elapsedTime").Int()), longestMillis)) * time.Millisecond}
	if holdsAny {
		return w
	}
	text := entry.Text("diagnostics")
	for _, known := range diagnostics {
		if strings.Contains(text, known.phrase) {
			w.Reported, w.Activated = known.cause, known.activated
			break
		}
	}
	return w
}

// readAMLimits gives the limits in force to each application that may not have been activated.
func (r *reading) readAMLimits() {
	keeper, keeps := r.scheduler.(LimitKeeper)
	if !keeps {
		return
	}
	leaves, present, totals := map[string]*reply.Queue{}, map[string]int64{}, map[string]cluster.MB{}
	for _, leaf := range r.root.Leaves() {
		leaves[leaf.Path] = leaf
	}
	for _, app := range r.Apps {
		present[app.Queue]++
	}
	for _, node := range r.Nodes {
		totals[node.Label] += node.Size.Memory
	}
	type scope struct{ queue, label string }
	known := map[scope]*AMLimits{}
	for i := range r.Apps {
		app := &r.Apps[i]
		leaf := leaves[app.Queue]
		if leaf == nil || len(app.Holding) > 0 {
			continue
		}
		// An unmanaged master has no diagnostic.
		if app.Activated = app.Activated || app.Reported == "" && leaf.Amount("numActiveApplications") == present[app.Queue]; app.Activated {
			continue
		}
		s := scope{app.Queue, app.MasterLabel()}
		if known[s] == nil {
			known[s] = r.amLimits(leaf, s.label)
			known[s].Under = keeper.ReplySettings(leaf, s.label, totals[s.label])
		}
		app.AMLimits = known[s]
	}
}

func (r *reading) amLimits(leaf *reply.Queue, label string) *AMLimits {
	for _, usage := range leaf.Child("resources").List("resourceUsagesByPartition") {
		if usage.Partition("partitionName") == label && usage.Has("amLimit") {
			return &AMLimits{Queue: usage.Child("amLimit").Resources(r.Extras), User: usage.Child("userAmLimit").Resources(r.Extras)}
		}
	}
	return &AMLimits{Queue: leaf.Child("AMResourceLimit").Resources(r.Extras)} // before 2.8
}
