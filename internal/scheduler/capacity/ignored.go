package capacity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
)

// Ignored implements [scheduler.Scheduler]. It works on settings that [Config] refuses, and may show why.
func (s Scheduler) Ignored(v *settings.Values) []settings.Warning {
	a := checker{v: v, children: map[string][]string{}}
	a.list(root, 1)
	var warnings []settings.Warning
	reported := map[string]bool{}
	for _, entry := range v.Entries() {
		d, scope, _ := settings.Lookup(entry.Key)
		if !s.Owns(d) || !d.ExistsIn(v.Version()) {
			continue
		}
		cause, shared := a.whyIgnored(d, scope, entry)
		if cause != "" && !reported[cause] {
			reported[cause] = shared
			warnings = append(warnings, entry.Warnf("has no effect: %s", cause))
		}
		if name := a.droppedResource(d, scope); cause == "" && name != "" && !reported[name] {
			reported[name] = true
			warnings = append(warnings, entry.Warnf("names %.80q, which has no effect in any capacity: it is not in %s", name, settings.ResourceNames.Name()))
		}
	}
	return warnings
}

type checker struct {
	v        *settings.Values
	children map[string][]string // has every listed queue
}

func (a *checker) list(path string, depth int) {
	if _, seen := a.children[path]; seen || depth > MaxDepth {
		return
	}
	a.children[path] = childNames(a.v, path)
	for _, name := range a.children[path] {
		a.list(path+"."+name, depth+1)
	}
}

// whyIgnored returns the cause for which a setting does nothing, and whether other keys share it.
func (a *checker) whyIgnored(d settings.Declaration, scope []string, entry settings.Entry) (cause string, shared bool) {
	v := a.v
	switch {
	case strings.HasPrefix(d.Pattern, settings.QueuePrefix):
		if cause := a.whyNoQueue(scope[0]); cause != "" {
			return cause, true
		}
		return a.whyIgnoredInQueue(d, scope, entry)
	case d.IsDefault(entry.Value, v.Version()):
	case strings.HasPrefix(d.Pattern, settings.PreemptionPrefix) && !preempts(v):
		return "preemption is off; it needs " + settings.MonitorEnable.Name() + " and the proportional policy", true
	case d.Pattern == settings.PreemptionBalance.Name() && !new(preemption(v)).BalanceKills():
		return fmt.Sprintf("Hadoop forgets a marked container after twice max_wait_before_kill, and so never kills one for balance; set %s to %d or less",
			settings.PreemptionBalanceWait.Name(), 2*settings.PreemptionWait.Get(v).Milliseconds()), false
	case strings.HasPrefix(d.Pattern, settings.HeartbeatPrefix) && settings.AsyncEnable.Get(v) && rules(v).ProposeAndCommit:
		return "the per-heartbeat limits do not apply while scheduling is asynchronous", true
	}
	return "", false
}

// whyNoQueue says why path is neither a queue nor a template that is in use.
func (a *checker) whyNoQueue(path string) string {
	if _, listed := a.children[path]; listed {
		return ""
	}
	if !strings.HasPrefix(path, root+".") {
		return fmt.Sprintf("a queue's path must start with root, as in %s%s.%s", settings.CapacityPrefix, root, path)
	}
	above, name := path, ""
	for listed := false; !listed; _, listed = a.children[above] {
		dot := strings.LastIndexByte(above, '.')
		above, name = above[:dot], above[dot+1:]
	}
	kind := creation(a.v, above)
	switch {
	case name == "*":
		return ""
	case "."+name == settings.LegacyTemplate && kind != policy.LegacyCreation:
		return settings.QueueAutoCreateLegacy.Name(above) + " is not on"
	case strings.HasPrefix(settings.AnyTemplate, "."+name+".") && kind != policy.FlexibleCreation:
		return settings.QueueAutoCreate.Name(above) + " is not on"
	case kind != policy.NoCreation:
		return ""
	}
	return fmt.Sprintf("%q is not listed in %s", name, settings.Queues.Name(above))
}

// leafOnly are the keys that a parent neither uses nor passes on.
var leafOnly = []string{
	settings.QueueUserLimitPercent.Name(), settings.QueueUserLimitFactor.Name(), settings.QueueMaxAMPercent.Name(),
	settings.QueueMaxApplications.Name(), settings.QueueDefaultPriority.Name(), settings.QueueSizeBasedWeight.Name(),
	settings.QueueMultiNodePolicy.Name(), settings.QueueSeparateLabels.Name(),
}

func (a *checker) whyIgnoredInQueue(d settings.Declaration, scope []string, entry settings.Entry) (cause string, shared bool) {
	v, path := a.v, scope[0]
	if d.IsDefault(entry.Value, v.Version()) {
		return "", false
	}
	if slices.Contains(leafOnly, d.Pattern) && (len(a.children[path]) > 0 || creation(v, path) != policy.NoCreation) {
		return path + " is a parent, and its leaves do not inherit this; set it on each of them", false
	}
	switch d.Pattern {
	case settings.QueueSubmitACL.Name():
		if !settings.ACLsEnabled.Get(v) {
			return "queue ACLs are not enforced unless " + settings.ACLsEnabled.Name() + " is true", true
		}
		for _, key := range []*settings.Key[string]{settings.QueueSubmitACL, settings.QueueAdminACL} {
			if strings.TrimSpace(key.Get(v, root)) == "*" {
				return key.Name(root) + " admits everyone to every queue; set it to a space", true
			}
		}
	case settings.QueueDefaultPriority.Name():
		if settings.QueueDefaultPriority.Get(v, path) > 0 && settings.MaxApplicationPriority.Get(v) == 0 {
			return settings.MaxApplicationPriority.Name() + " is 0, so every priority is lowered to that", true
		}
	case settings.QueuePriority.Name():
		if path != root && !a.ordersByPriority(path) {
			return "queue priorities count only under a parent whose ordering-policy is priority-utilization", true
		}
	case settings.QueueLabels.Name():
		if path == root && strings.TrimSpace(entry.Value) != "*" {
			return "root may always use every label", false
		}
	case settings.QueueCapacity.Name(), settings.LabelCapacity.Name():
		return a.whyIgnoredCapacity(scope), false
	case settings.QueueMaximumCapacity.Name(), settings.LabelMaximumCapacity.Name():
		return a.whyIgnoredMaximum(scope), false
	}
	return "", false
}

func (a *checker) ordersByPriority(path string) bool {
	for path != root {
		path = path[:strings.LastIndexByte(path, '.')]
		if settings.QueueOrdering.IsSet(a.v, path) {
			return settings.QueueOrdering.Get(a.v, path) == policy.PriorityUtilization.String()
		}
	}
	return false
}

// written returns the capacity and maximum for a scope of a queue and perhaps a label.
func (a *checker) written(scope []string) (guarantee, limit settings.Share) {
	guaranteeKey, limitKey, _ := shareKeys(strings.Join(scope[1:], ""))
	return guaranteeKey.Get(a.v, scope...), limitKey.Get(a.v, scope...)
}

func (a *checker) whyIgnoredCapacity(scope []string) string {
	guarantee, _ := a.written(scope)
	if scope[0] == root && guarantee.Suffix == "%" && guarantee.Number != 100 {
		return "root always has the whole cluster"
	}
	return ""
}

func (a *checker) whyIgnoredMaximum(scope []string) string {
	guarantee, limit := a.written(scope)
	mixed := (guarantee.Vector == nil) != (limit.Vector == nil)
	if mixed && limit.Number != 100 && scope[0] != root && settings.LegacyQueueMode.Get(a.v) {
		return "a maximum must be in resources if, and only if, the queue's capacity is"
	}
	return ""
}

// droppedResource returns a resource that a capacity names although the cluster has no such type.
func (a *checker) droppedResource(d settings.Declaration, scope []string) string {
	for _, key := range []*settings.Key[settings.Share]{
		settings.QueueCapacity, settings.QueueMaximumCapacity, settings.LabelCapacity, settings.LabelMaximumCapacity,
	} {
		if key.Name() != d.Pattern {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(key.Get(a.v, scope...).Vector)) {
			if !slices.Contains(scheduler.ResourceNames(nil), name) && !slices.Contains(scheduler.DeclaredExtras(a.v), name) {
				return name
			}
		}
	}
	return ""
}
