package fair

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	policy "allocbench/internal/policy/fair"
	"allocbench/internal/scheduler"
	"allocbench/internal/settings"
	"allocbench/internal/view/refusal"
	"allocbench/internal/xmltree"
)

// builder resolves the allocation file's keys into a tree of queues.
type builder struct {
	v      *settings.Values
	config *policy.Config
	// known lists the resources that may be named. Nil admits any, for a file read before
	// resource-types.xml is.
	known    []string
	warn     Warn
	declared map[string]bool
	err      error // the first
}

// build returns a Config with only the allocation file's part filled in.
func build(v *settings.Values, extras *cluster.Extras, warn Warn) (*policy.Config, error) {
	c := &policy.Config{
		NotCreated:         map[string]*cluster.Refusal{},
		Placement:          placement(v),
		Older:              v.Version().Release().Fair,
		UserMaxApps:        map[string]int{},
		DefaultUserMaxApps: settings.FairDefaultUserMaxApps.Get(v),
	}
	b := &builder{v: v, config: c, warn: warn, declared: map[string]bool{}}
	if extras != nil {
		c.Extras = *extras
		b.known = slices.Concat(scheduler.ResourceNames(*extras), settings.ResourceNames.Get(v))
	}
	for _, scope := range settings.FairUserMaxApps.Scopes(v) {
		c.UserMaxApps[scope[0]] = settings.FairUserMaxApps.Get(v, scope...)
	}
	c.AdHoc = policy.Queue{
		Ordering:       settings.FairDefaultOrdering.Get(v),
		Weight:         1,
		Max:            b.limit(settings.FairDefaultMaxResources, policy.Limit{Amount: cluster.Unlimited()}, cluster.Boundless),
		MaxRunningApps: settings.FairDefaultMaxApps.Get(v),
		MaxAMShare:     min(1, float32(settings.FairDefaultMaxAMShare.Get(v))),
	}
	root := c.AdHoc
	root.Path, root.MaxContainer, root.Preemptable = "root", cluster.Unlimited(), true
	root.MinShareTimeout = settings.FairDefaultMinShareTimeout.Get(v)
	root.FairShareTimeout = settings.FairDefaultFairShareTimeout.Get(v)
	root.FairShareThreshold = float32(settings.FairDefaultThreshold.Get(v))
	c.Root = &root
	b.fill(c.Root, 1)
	if !v.Version().Release().OptionalDefaultQueue && !b.declared["root.default"] {
		b.adopt(c.Root, c.ChildOf(c.Root, "default"))
	}
	if c.Placement[len(c.Placement)-1].Kind == policy.NestedUserQueue && !v.Version().Release().NestedRuleEndsPolicy {
		warn(settings.FairPlacement.Place(v), "Apache Hadoop %s refuses nestedUserQueue as the last placement rule; add default or reject", v.Version())
	}
	b.refuseUndeclared()
	return c, b.err
}

func (b *builder) fail(at input.Place, format string, args ...any) {
	b.err = cmp.Or(b.err, at.Errorf(format, args...))
}

// fill applies a declared queue's own settings over those that it inherited, and builds its children.
func (b *builder) fill(q *policy.Queue, depth int) {
	v, path := b.v, q.Path
	b.declared[path] = true
	children := settings.FairQueues.Get(v, path)
	q.IsParent = len(children) > 0 || settings.FairQueueType.Get(v, path) == "parent"
	q.Reservable = settings.FairReservable.Get(v, path)
	switch {
	case q.IsParent && q.Reservable:
		b.fail(settings.FairReservable.Place(v, path), "%s is a parent, so it cannot have a <reservation>", path)
	case q.IsParent && settings.FairMaxAMShare.IsSet(v, path) && v.Version().Release().LeafOnlyAMShare:
		b.fail(settings.FairMaxAMShare.Place(v, path), "%s is a parent, so it cannot have a maxAMShare; set it on the leaves, or set queueMaxAMShareDefault", path)
	case depth > xmltree.MaxDepth:
		b.fail(settings.FairQueues.Place(v, path), "queues are nested deeper than the limit of %d", xmltree.MaxDepth)
		return
	}
	q.IsParent = q.IsParent || q.Reservable || path == "root"
	q.Ordering = settings.FairOrdering.GetOr(v, q.Ordering, path)
	q.Weight = float32(settings.FairWeight.Get(v, path))
	q.MaxRunningApps = settings.FairMaxApps.GetOr(v, q.MaxRunningApps, path)
	q.MaxAMShare = min(1, float32(settings.FairMaxAMShare.GetOr(v, float64(q.MaxAMShare), path)))
	q.MinShareTimeout = settings.FairMinShareTimeout.GetOr(v, q.MinShareTimeout, path)
	q.FairShareTimeout = settings.FairFairShareTimeout.GetOr(v, q.FairShareTimeout, path)
	q.FairShareThreshold = max(0, min(1, float32(settings.FairThreshold.GetOr(v, float64(q.FairShareThreshold), path))))
	q.Preemptable = q.Preemptable && settings.FairPreemptable.Get(v, path)
	for _, acl := range []*settings.Key[string]{settings.FairSubmitACL, settings.FairAdminACL} {
		if path == "root" || acl.IsSet(v, path) {
			q.ACLs = append(q.ACLs, cluster.ACL(acl.Get(v, path)))
		}
	}
	b.fillResources(q)
	for _, name := range children {
		child := b.config.ChildOf(q, name)
		if strings.Contains(name, ".") || b.declared[child.Path] {
			b.fail(settings.FairQueues.Place(v, path), "the children of %s need distinct names without dots, unlike %.80q", path, name)
			continue
		}
		b.fill(child, depth+1)
		b.adopt(q, child)
	}
}

func (b *builder) adopt(parent, child *policy.Queue) {
	why := parent.CheckChild(child)
	if why == nil {
		parent.Children = append(parent.Children, child)
		return
	}
	b.config.NotCreated[child.Path] = why
	at := cmp.Or(settings.FairOrdering.Place(b.v, child.Path), settings.FairOrdering.Place(b.v, parent.Path), settings.FairDefaultOrdering.Place(b.v))
	b.warn(at, "Hadoop does not create queue %s: %s", child.Path, refusal.Text(why))
}

func (b *builder) fillResources(q *policy.Queue) {
	q.Min = b.amount(settings.FairMinResources, q.Min, 0, q.Path)
	q.Max = b.limit(settings.FairMaxResources, q.Max, cluster.Boundless, q.Path)
	q.MaxContainer = b.amount(settings.FairMaxContainer, q.MaxContainer, cluster.Boundless, q.Path)
	if settings.FairMaxChildResources.IsSet(b.v, q.Path) {
		q.MaxChild = new(b.limit(settings.FairMaxChildResources, policy.Limit{}, cluster.Boundless, q.Path))
	}
	if q.Max.Fraction == nil && !q.Min.FitsIn(q.Max.Amount) {
		b.warn(settings.FairMinResources.Place(b.v, q.Path), "the minResources of %s is above its maxResources, so Hadoop raises the maximum to it", q.Path)
	}
}

// amount reads a setting in which Hadoop accepts a percentage but then treats it as unset.
func (b *builder) amount(key *settings.Key[settings.Limit], unset cluster.Resources, omitted float64, path string) cluster.Resources {
	limit := b.limit(key, policy.Limit{Amount: unset}, omitted, path)
	if limit.Fraction != nil {
		b.warn(key.Place(b.v, path), "a percentage in the %s of %s has no effect; give mb and vcores", key.Declaration().Element(), path)
		return unset
	}
	return limit.Amount
}

// limit reads a setting in which a resource that is not named counts as omitted.
func (b *builder) limit(key *settings.Key[settings.Limit], unset policy.Limit, omitted float64, scope ...string) policy.Limit {
	if !key.IsSet(b.v, scope...) {
		return unset
	}
	written := key.Get(b.v, scope...)
	if written.Rest == nil && !b.v.Version().Release().NamedFairResources {
		b.warn(key.Place(b.v, scope...), "Apache Hadoop %s refuses amounts of the form RESOURCE=N in %s; write 8192 mb, 4 vcores", b.v.Version(), key.Name(scope...))
	}
	for _, name := range slices.Sorted(maps.Keys(written.Named)) {
		// Whatever resource-types.xml says, nobody means a type of their own by these.
		if slices.Contains([]string{"", "memory", "mb", "cpu"}, name) || b.known != nil && !slices.Contains(b.known, name) {
			b.fail(key.Place(b.v, scope...), "%s names the resource %.60q; Hadoop knows memory-mb, vcores and those in yarn.resource-types", key.Name(scope...), name)
		}
	}
	if written.Rest != nil {
		omitted = *written.Rest
	} else if written.Percent {
		omitted = 100
	}
	names := scheduler.ResourceNames(b.config.Extras)
	var fractions [cluster.Dimensions]float64
	var amounts [cluster.Dimensions]int64
	for i := range amounts {
		value := omitted
		if i < len(names) {
			if named, ok := written.Named[names[i]]; ok {
				value = named
			}
		}
		if i >= 2 && written.Percent && b.config.Older.NoExtrasByPercent {
			value = 0
		}
		fractions[i], amounts[i] = value/100, min(int64(min(value, cluster.Boundless)), cluster.Boundless)
	}
	if written.Percent {
		return policy.Limit{Fraction: &fractions}
	}
	if _, named := written.Named[settings.VCores]; !named && omitted == cluster.Boundless {
		// Hadoop means "no limit", but cuts the largest long down to an int, which is -1.
		amounts[1] = 0
		b.warn(key.Place(b.v, scope...), "%s leaves out vcores, of which Hadoop 3.4 then allows none; add vcores=N", key.Name(scope...))
	}
	return policy.Limit{Amount: cluster.FromArray(amounts)}
}

// refuseUndeclared refuses settings of a queue that no parent lists, which are most often typing errors.
func (b *builder) refuseUndeclared() {
	for _, entry := range b.v.Entries() {
		d, scope, _ := settings.Lookup(entry.Key)
		if strings.HasPrefix(d.Pattern, settings.AllocationPrefix+"<queue>") && !b.declared[scope[0]] {
			b.fail(entry.Place, "%s is for a queue that is not declared; give the full path, and list the queue in its parent's %s", entry.Key, settings.FairQueues.Name("PARENT"))
		}
	}
}

// placement returns the file's rules, or else those that yarn-site.xml implies.
func placement(v *settings.Values) []policy.Rule {
	if rules := settings.FairPlacement.Get(v); len(rules) > 0 {
		return rules
	}
	create := settings.FairUndeclaredPools.Get(v)
	rules := []policy.Rule{{Kind: policy.Specified, Create: create}}
	if settings.FairUserAsDefault.Get(v) {
		rules = append(rules, policy.Rule{Kind: policy.User, Create: create})
	}
	return append(rules, policy.Rule{Kind: policy.Default, Create: true})
}
