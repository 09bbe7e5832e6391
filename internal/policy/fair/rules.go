package fair

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
)

// RuleKind names a placement rule as the allocation file does.
type RuleKind string

// The stock rules.
const (
	Specified       RuleKind = "specified"
	User            RuleKind = "user"
	PrimaryGroup    RuleKind = "primaryGroup"
	SecondaryGroup  RuleKind = "secondaryGroupExistingQueue"
	NestedUserQueue RuleKind = "nestedUserQueue"
	Default         RuleKind = "default"
	Reject          RuleKind = "reject"
)

// Rule is one step in choosing an application's queue. The first that names a queue decides.
type Rule struct {
	Kind   RuleKind
	Create bool   // false matches only declared queues
	Queue  string // for Default; empty is root.default
	Parent *Rule  // chooses the parent of a user's or group's queue
}

// CheckRules returns why Hadoop would refuse a list of rules, and the index of the rule at fault.
func CheckRules(rules []Rule) (at int, err error) {
	for i, rule := range rules {
		switch err, last := rule.check(), i == len(rules)-1; {
		case err != nil:
			return i, err
		case rule.Terminal() && !last && rule.Kind != NestedUserQueue:
			return i + 1, fmt.Errorf("rule %d (%s) places every application, so the rules after it can never be reached", i+1, rule.Kind)
		case !rule.Terminal() && last:
			return i, errors.New("an application could get past the last rule; end with default or reject")
		}
	}
	return 0, nil
}

// Reachable returns the rules up to the first that places every application. [CheckRules] lets
// rules follow a nestedUserQueue that does, as Cloudera Manager writes them; Hadoop 3.4 does not.
func Reachable(rules []Rule) []Rule { return rules[:slices.IndexFunc(rules, Rule.Terminal)+1] }

func (r Rule) check() error {
	switch r.Kind {
	case Specified, Default, Reject:
		if r.Parent != nil {
			return fmt.Errorf("the %s rule cannot have a rule inside it", r.Kind)
		}
	case NestedUserQueue:
		if r.Parent == nil {
			return errors.New("nestedUserQueue needs a rule inside it that gives the parent queue")
		}
	case User, PrimaryGroup, SecondaryGroup:
	default:
		return fmt.Errorf("no placement rule is called %.60q; there are %s, %s, %s, %s, %s, %s and %s",
			r.Kind, Specified, User, PrimaryGroup, SecondaryGroup, NestedUserQueue, Default, Reject)
	}
	if r.Parent == nil {
		return nil
	}
	if inner := r.Parent.Kind; inner == Reject || inner == NestedUserQueue || inner == r.Kind || inner == User && r.Kind == NestedUserQueue {
		return fmt.Errorf("the %s rule cannot stand inside %s", inner, r.Kind)
	}
	return r.Parent.check()
}

// Terminal reports whether the rule places or rejects every application.
func (r Rule) Terminal() bool {
	if r.Kind == Specified || r.Kind == SecondaryGroup {
		return false
	}
	return r.Kind == Reject || r.Create && (r.Parent == nil || r.Parent.Terminal())
}

// applicant is what the rules know of an application.
type applicant struct {
	user, queue string
	groups      []string
}

// directory tells the rules about the queue at a path, if there is one.
type directory func(path string) (declared, leaf bool)

// choose returns the path of the queue that the rules give an application, which may not exist yet.
// See PlacementManager.placeApplication.
func choose(rules []Rule, who applicant, queues directory) (string, error) {
	for _, rule := range rules {
		if path, err := rule.apply(who, queues); path != "" || err != nil {
			return path, err
		}
	}
	return "", fmt.Errorf("the placement rules reject an application of user %s that names queue %s", who.user, cmp.Or(who.queue, "default"))
}

// apply returns "" if the rule does not match.
func (r Rule) apply(who applicant, queues directory) (string, error) {
	var names []string
	switch r.Kind {
	case Specified:
		if !validPath(who.queue) {
			return "", fmt.Errorf("%q is not a legal queue name", who.queue)
		}
		if who.queue != "default" && who.queue != "" {
			names = append(names, who.queue)
		}
	case Default:
		if names = append(names, r.Queue); r.Queue == "" || !validPath(r.Queue) {
			names[0] = "default"
		}
	case User, NestedUserQueue:
		names = append(names, withoutDots(who.user))
	case PrimaryGroup:
		if len(who.groups) == 0 {
			return "", fmt.Errorf("the primaryGroup rule fails because user %s has no group", who.user)
		}
		names = append(names, withoutDots(who.groups[0]))
	case SecondaryGroup: // in 3.4.1 the primary group is tried too
		for _, group := range who.groups {
			names = append(names, withoutDots(group))
		}
	}
	prefix := ""
	if r.Parent != nil {
		parent, err := r.Parent.apply(who, queues)
		if _, leaf := queues(parent); err != nil || parent == "" || leaf {
			return "", err
		}
		prefix = parent + "."
	}
	for _, name := range names {
		path := underRoot(prefix + name)
		if declared, _ := queues(path); declared || r.Create && r.Kind != SecondaryGroup {
			return path, nil
		}
	}
	return "", nil
}

func validPath(path string) bool {
	return path == strings.TrimSpace(path) && !strings.HasPrefix(path, ".") && !strings.HasSuffix(path, ".")
}

func withoutDots(name string) string { return cluster.QueueName(strings.TrimSpace(name)) }

func underRoot(path string) string {
	if path == "root" || strings.HasPrefix(path, "root.") {
		return path
	}
	return "root." + path
}
