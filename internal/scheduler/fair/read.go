package fair

import (
	"cmp"
	"slices"
	"strings"

	"allocbench/internal/input"
	policy "allocbench/internal/policy/fair"
	"allocbench/internal/settings"
	"allocbench/internal/xmltree"
)

// Warn receives a remark on something that has no effect although its writer probably meant it to.
type Warn func(at input.Place, format string, args ...any)

// Read sets the keys that an <allocations> element stands for. It refuses what would stop a
// ResourceManager from starting, and warns of what one would pass over.
func Read(root *xmltree.Element, into *settings.Values, warn Warn) error {
	r := reader{into: into, warn: warn, children: map[string]*childList{}, declared: map[string]bool{}}
	if err := r.allocations(root); err != nil {
		return err
	}
	for queue, list := range r.children {
		if err := into.Set(settings.FairQueues.Name(queue), strings.Join(list.names, ","), list.place); err != nil {
			return err
		}
	}
	_, err := build(into, nil, warn)
	return err
}

type reader struct {
	into     *settings.Values
	warn     Warn
	children map[string]*childList // by the parent's path
	declared map[string]bool
}

type childList struct {
	names []string
	place input.Place
}

func nameOf(e *xmltree.Element) string { return cmp.Or(olderNames[e.Name], e.Name) }

func (r *reader) allocations(root *xmltree.Element) error {
	var queues []*xmltree.Element
	lastPolicy, defaultTimeout := root.Child("queuePlacementPolicy"), root.Child("defaultFairSharePreemptionTimeout")
	for _, e := range root.Children {
		var err error
		switch nameOf(e) {
		case "queue":
			queues = append(queues, e)
		case "user":
			err = r.user(e)
		case "queuePlacementPolicy":
			if e == lastPolicy {
				err = r.placement(e)
			}
		case "fairSharePreemptionTimeout":
			if defaultTimeout == nil {
				err = r.set(e, settings.FairDefaultFairShareTimeout.Name())
			}
		default:
			err = r.value(e, topElements)
		}
		if err != nil {
			return err
		}
	}
	for _, e := range queues {
		var err error
		switch name := e.Attrs["name"]; {
		case !strings.EqualFold(name, "root"):
			err = r.child("root", e)
		case len(queues) > 1:
			err = e.Place.Errorf("a queue named root must be the only top-level queue; move the others inside it")
		case name != "root":
			err = e.Place.Errorf("write root in lower case: under %s Hadoop would apply none of the queues' settings", name)
		default:
			err = r.queue("root", e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) child(parent string, e *xmltree.Element) error {
	name := strings.TrimSpace(e.Attrs["name"])
	switch {
	case name == "":
		return e.Place.Errorf("a queue needs a name attribute")
	case strings.Contains(name, "."):
		return e.Place.Errorf("the queue name %.80q has a dot; nest one queue element in another instead", name)
	case strings.Contains(name, ","):
		return e.Place.Errorf("the queue name %.80q has a comma, which benchrun cannot list", name)
	}
	path := parent + "." + name
	if r.children[parent] == nil {
		r.children[parent] = &childList{place: e.Place}
	}
	if list := r.children[parent]; r.declared[path] {
		r.warn(e.Place, "queue %s is declared again; Hadoop merges the two, and later values win", path)
	} else {
		list.names, r.declared[path] = append(list.names, name), true
	}
	return r.queue(path, e)
}

func (r *reader) queue(path string, queue *xmltree.Element) error {
	if queue.Attrs["type"] == "parent" {
		if err := r.into.Set(settings.FairQueueType.Name(path), "parent", queue.Place); err != nil {
			return err
		}
	}
	for _, e := range queue.Children {
		var err error
		switch nameOf(e) {
		case "queue":
			err = r.child(path, e)
		case "reservation":
			err = r.into.Set(settings.FairReservable.Name(path), "true", e.Place)
		case "minShare":
			err = e.Place.Errorf("<minShare> belongs to a Spark pools file, which spark.scheduler.allocation.file names; a YARN queue has <minResources>")
		case "allowPreemptionFrom":
			err = r.allowPreemptionFrom(path, e)
		default:
			err = r.value(e, queueElements, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// allowPreemptionFrom takes any word but true as false, as Hadoop does. A later true does not undo a false.
func (r *reader) allowPreemptionFrom(path string, e *xmltree.Element) error {
	if word := strings.TrimSpace(e.Text); e.Text != "" && !strings.EqualFold(word, "true") && !strings.EqualFold(word, "false") {
		r.warn(e.Place, "<allowPreemptionFrom> is neither true nor false, which Hadoop takes as false")
		e.Text = "false"
	}
	if !settings.FairPreemptable.Get(r.into, path) {
		return nil
	}
	return r.set(e, settings.FairPreemptable.Name(path))
}

func (r *reader) user(user *xmltree.Element) error {
	name := user.Attrs["name"]
	if name == "" {
		r.warn(user.Place, "a <user> without a name attribute limits nobody")
		return nil
	}
	for _, e := range user.Children {
		if err := r.value(e, []settings.Declaration{settings.FairUserMaxApps.Declaration()}, name); err != nil {
			return err
		}
	}
	return nil
}

// value reads an element that is one of known, and warns of any other.
func (r *reader) value(e *xmltree.Element, known []settings.Declaration, scope ...string) error {
	hint := ""
	for _, d := range known {
		switch name := d.Element(); {
		case name == nameOf(e):
			return r.set(e, d.Name(scope...))
		case strings.EqualFold(name, e.Name):
			hint = "; did you mean <" + name + ">?"
		}
	}
	if !slices.Contains(reservationSystem, e.Name) {
		r.warn(e.Place, "Hadoop ignores <%.60s> here%s", e.Name, hint)
	}
	return nil
}

func (r *reader) set(e *xmltree.Element, key string) error {
	if e.Text == "" {
		return e.Place.Errorf("<%s> is empty, on which Hadoop fails; give it a value (for an ACL of nobody, one space) or remove it", e.Name)
	}
	return r.into.Set(key, e.Text, e.Place)
}

func (r *reader) placement(list *xmltree.Element) error {
	elements := r.rulesIn(list)
	if len(elements) == 0 {
		if list.Text == "" && len(list.Children) == 0 {
			return list.Place.Errorf("<queuePlacementPolicy> is empty, on which Hadoop fails; give it rules or remove it")
		}
		r.warn(list.Place, "<queuePlacementPolicy> has no rules, so the default ones apply")
		return nil
	}
	rules := make([]policy.Rule, len(elements))
	for i, e := range elements {
		rules[i] = ruleOf(e)
		if inner := r.rulesIn(e); len(inner) > 0 {
			rules[i].Parent = new(ruleOf(inner[len(inner)-1]))
			if len(inner) > 1 {
				r.warn(e.Place, "of the rules inside this one, Hadoop uses only the last")
			}
		}
	}
	if at, err := settings.CheckRules(rules); err != nil {
		return elements[at].Place.Errorf("%w", err)
	}
	if reachable := settings.ReachableRules(rules); len(reachable) < len(rules) {
		r.warn(elements[len(reachable)].Place, "the nestedUserQueue rule before this one places every application; Hadoop 3.4 does not start until the rules after it are removed")
		rules = reachable
	}
	return r.into.Set(settings.FairPlacement.Name(), settings.FormatRules(rules), list.Place)
}

func (r *reader) rulesIn(parent *xmltree.Element) (rules []*xmltree.Element) {
	for _, e := range parent.Children {
		if strings.EqualFold(e.Name, "rule") {
			rules = append(rules, e)
		} else {
			r.warn(e.Place, "Hadoop ignores <%.60s> here", e.Name)
		}
	}
	return rules
}

func ruleOf(e *xmltree.Element) policy.Rule {
	create := e.Attrs["create"]
	rule := policy.Rule{Kind: policy.RuleKind(e.Attrs["name"]), Create: create == "" || strings.EqualFold(create, "true")}
	if rule.Kind == policy.Default {
		rule.Queue = e.Attrs["queue"]
	}
	return rule
}
