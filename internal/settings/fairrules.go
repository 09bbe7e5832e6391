package settings

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"allocbench/internal/policy/fair"
)

// FormatRules writes placement rules as [FairPlacement] reads them.
func FormatRules(rules []fair.Rule) string {
	texts := make([]string, len(rules))
	for i := range rules {
		var levels []string
		for rule := &rules[i]; rule != nil; rule = rule.Parent {
			text := string(rule.Kind)
			if !rule.Create {
				text += " create=false"
			}
			if rule.Queue != "" {
				text += " queue=" + url.PathEscape(rule.Queue)
			}
			levels = append(levels, text)
		}
		texts[i] = strings.Join(levels, " in ")
	}
	return strings.Join(texts, ", ")
}

func parseRules(text string) ([]fair.Rule, error) {
	var rules []fair.Rule
	for _, item := range SplitList(text) {
		outer, inner, nested := strings.Cut(strings.Join(strings.Fields(item), " "), " in ")
		rule, err := parseRule(outer)
		if err == nil && nested {
			rule.Parent = new(fair.Rule)
			*rule.Parent, err = parseRule(inner)
		}
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	_, err := CheckRules(rules)
	return rules, err
}

func parseRule(text string) (fair.Rule, error) {
	words := strings.Fields(text)
	rule := fair.Rule{Kind: fair.RuleKind(words[0]), Create: true}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		switch unescaped, err := url.PathUnescape(value); {
		case name == "create" && (value == "true" || value == "false"):
			rule.Create = value == "true"
		case name == "queue" && rule.Kind == fair.Default && err == nil:
			rule.Queue = unescaped
		default:
			return rule, fmt.Errorf("%.40q is neither create=false nor, for the default rule, queue=NAME", word)
		}
	}
	return rule, nil
}

// CheckRules returns why Hadoop would refuse a list of rules, and the index of the rule at fault.
func CheckRules(rules []fair.Rule) (at int, err error) {
	for i, rule := range rules {
		switch err, last := checkRule(rule), i == len(rules)-1; {
		case err != nil:
			return i, err
		case rule.Terminal() && !last && rule.Kind != fair.NestedUserQueue:
			return i + 1, fmt.Errorf("rule %d (%s) places every application, so the rules after it can never be reached", i+1, rule.Kind)
		case !rule.Terminal() && last:
			return i, errors.New("an application could get past the last rule; end with default or reject")
		}
	}
	return 0, nil
}

// ReachableRules returns the rules up to the first that places every application. [CheckRules] lets
// rules follow a nestedUserQueue that does, as Cloudera Manager writes them; Hadoop 3.4 does not.
func ReachableRules(rules []fair.Rule) []fair.Rule {
	return rules[:slices.IndexFunc(rules, fair.Rule.Terminal)+1]
}

func checkRule(r fair.Rule) error {
	switch r.Kind {
	case fair.Specified, fair.Default, fair.Reject:
		if r.Parent != nil {
			return fmt.Errorf("the %s rule cannot have a rule inside it", r.Kind)
		}
	case fair.NestedUserQueue:
		if r.Parent == nil {
			return errors.New("nestedUserQueue needs a rule inside it that gives the parent queue")
		}
	case fair.User, fair.PrimaryGroup, fair.SecondaryGroup:
	default:
		return fmt.Errorf("no placement rule is called %.60q; there are %s, %s, %s, %s, %s, %s and %s",
			r.Kind, fair.Specified, fair.User, fair.PrimaryGroup, fair.SecondaryGroup, fair.NestedUserQueue, fair.Default, fair.Reject)
	}
	if r.Parent == nil {
		return nil
	}
	if inner := r.Parent.Kind; inner == fair.Reject || inner == fair.NestedUserQueue || inner == r.Kind || inner == fair.User && r.Kind == fair.NestedUserQueue {
		return fmt.Errorf("the %s rule cannot stand inside %s", inner, r.Kind)
	}
	return checkRule(*r.Parent)
}
