package snapshot

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/snapshot/reply"
	"allocbench/workloads"
)

const maxContainers = 5_000_000

// listed is an application as the apps reply gives it: totals, without the nodes they are on.
type listed struct {
	App
	managed    bool
	masterNode string
	reserved   cluster.MB
	containers int                          // the master's included
	used       map[string]cluster.Resources // by partition
}

func (l *listed) total() (total cluster.Resources) {
	for _, used := range l.used {
		total = total.Add(used)
	}
	return total
}

func (l *listed) masterRuns() bool { return l.managed && l.containers > 0 }

var applicationID = regexp.MustCompile(`^application_(\d{1,19})_(\d{1,10})$`)

// readApps returns the applications that are in the scheduler, by ID.
func (r *reading) readApps(saved reply.Object) ([]*listed, error) {
	var apps []*listed
	seen, containers := map[string]bool{}, 0
	for _, entry := range saved.List("app") {
		entry.Require("id", "state", "user", "queue")
		if state := entry.Text("state"); state != "ACCEPTED" && state != "RUNNING" {
			continue
		}
		app := r.readApp(entry)
		if !applicationID.MatchString(app.ID) || seen[app.ID] {
			entry.Fail("an application's id is repeated, or is not of the form application_1700000000000_0001")
		}
		seen[app.ID] = true
		if containers += app.containers; containers > maxContainers {
			entry.Fail("more than the limit of %d running containers", maxContainers)
		}
		apps = append(apps, app)
	}
	slices.SortFunc(apps, func(a, b *listed) int { return compareIDs(a.ID, b.ID) })
	r.sizeMasters(apps)
	return apps, saved.Err()
}

// compareIDs orders by the ResourceManager's start and then by number, which grows past its padding.
func compareIDs(a, b string) int {
	startA, startB := a[:strings.LastIndexByte(a, '_')+1], b[:strings.LastIndexByte(b, '_')+1]
	return cmp.Or(cmp.Compare(startA, startB), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (r *reading) readApp(entry reply.Object) *listed {
	app := &listed{
		App: App{
			ID: entry.Text("id"), User: entry.Text("user"), Queue: cmp.Or(r.paths[entry.Text("queue")], entry.Text("queue")),
			Priority: int32(entry.Integer("priority")), Label: entry.Partition("appNodeLabelExpression"),
		},
		managed:    !entry.Field("unmanagedApplication").Bool(),
		masterNode: cmp.Or(entry.Text("masterNodeId"), entry.Text("amHostHttpAddress")),
		reserved:   cluster.MB(entry.Amount("reservedMB")),
		containers: int(entry.Amount("runningContainers")),
		used:       map[string]cluster.Resources{},
	}
	for _, usage := range entry.Child("resourceInfo").List("resourceUsagesByPartition") {
		if used := usage.Child("used").Resources(r.Extras); used.Memory > 0 {
			app.used[usage.Partition("partitionName")] = used
		}
		if app.masterRuns() {
			app.Master = app.Master.Max(usage.Child("amUsed").Resources(r.Extras))
		}
	}
	if allocated := entry.Amount("allocatedMB"); len(app.used) == 0 && allocated > 0 {
		app.used[app.Label] = cluster.Resources{Memory: cluster.MB(allocated), VCores: entry.Amount("allocatedVCores")}
	}
	if len(app.used) == 0 {
		app.containers = 0
	}
	app.Waiting = readWaiting(entry, app.containers > 0)
	app.Pending = r.readAsks(entry.List("resourceRequests"))
	if app.managed && app.containers == 0 && len(app.Pending) > 0 {
		// Until the master runs, the only ask is the ResourceManager's own for it.
		app.Master, app.Label, app.Pending = app.Pending[0].Size, app.Pending[0].Label, nil
	}
	return app
}

// readAsks joins each request for any node with the requests for hosts under the same key.
func (r *reading) readAsks(requests []reply.Object) []workloads.Ask {
	type key struct{ priority, id int64 }
	asks := map[key]workloads.Ask{}
	for _, request := range requests {
		count := request.Amount("numContainers")
		if count == 0 || request.Child("executionTypeRequest").Text("executionType") == "OPPORTUNISTIC" {
			continue
		}
		k := key{id: request.Field("allocationRequestId").Int()}
		if nested := request.Child("priority"); nested.Has("priority") { // before 2.9
			k.priority = nested.Integer("priority")
		} else {
			k.priority = request.Integer("priority")
		}
		ask := asks[k]
		if name := request.Text("resourceName"); name == "*" || name == "" {
			ask.Priority, ask.Count = int32(k.priority), int(min(count, maxContainers))
			ask.Size, ask.Label = request.Child("capability").Resources(r.Extras), request.Partition("nodeLabelExpression")
			ask.Strict = name == "*" && request.Has("relaxLocality") && !request.Field("relaxLocality").Bool()
		} else if node, ok := r.nodeByName[name]; ok {
			ask.Prefer = append(ask.Prefer, node)
		}
		asks[k] = ask
	}
	var ordered []workloads.Ask
	for _, k := range slices.SortedFunc(maps.Keys(asks), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.id, b.id))
	}) {
		// An ask that only a rack or a departed node can meet is one that the model cannot place.
		if ask := asks[k]; ask.Count > 0 && ask.Strict && len(ask.Prefer) == 0 {
			r.unplaceable += ask.Count
		} else if ask.Count > 0 {
			slices.Sort(ask.Prefer)
			ordered = append(ordered, ask)
		}
	}
	return ordered
}

// sizeMasters works out the masters' sizes where the reply does not give them, as it never does
// under the Fair Scheduler. What is left of a queue's total for masters is shared equally.
func (r *reading) sizeMasters(apps []*listed) {
	left, unknown := map[string]cluster.Resources{}, map[string][]*listed{}
	for _, leaf := range r.root.Leaves() {
		left[leaf.Path] = leaf.Child("usedAMResource").Resources(r.Extras).Max(leaf.Child("amUsedResources").Resources(r.Extras))
	}
	for _, app := range apps {
		if !app.masterRuns() {
			continue
		}
		if app.Master.IsZero() && app.containers == 1 {
			app.Master = app.total()
		}
		if app.Master.IsZero() {
			unknown[app.Queue] = append(unknown[app.Queue], app)
		}
		left[app.Queue] = left[app.Queue].Sub(app.Master)
	}
	for queue, apps := range unknown {
		rest := left[queue]
		for i, app := range apps {
			app.Master = divide(rest, len(apps)-i)
			if app.Master.Memory <= 0 || app.Master.VCores <= 0 || !app.Master.FitsIn(app.total()) {
				app.Master = divide(app.total(), app.containers)
			}
			rest = rest.Sub(app.Master)
		}
	}
}

func divide(total cluster.Resources, parts int) cluster.Resources {
	amounts := total.Array()
	for i := range amounts {
		amounts[i] /= int64(parts)
	}
	return cluster.FromArray(amounts)
}
