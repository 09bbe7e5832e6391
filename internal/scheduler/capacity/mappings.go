package capacity

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/settings"
	"allocbench/internal/view/refusal"
)

func mappings(v *settings.Values, c *policy.Config) ([]policy.Mapping, error) {
	if settings.MappingRuleFormat.Get(v) == "json" {
		rules, err := jsonMappings(settings.MappingRuleJSON.Get(v), c)
		if err != nil {
			at := cmp.Or(settings.MappingRuleJSON.Place(v), settings.MappingRuleFormat.Place(v))
			return nil, at.Errorf("%s: %w", settings.MappingRuleJSON.Name(), err)
		}
		return rules, nil
	}
	var rules []policy.Mapping
	for _, key := range []*settings.Key[[]string]{settings.QueueMappings, settings.AppNameMappings} {
		for _, text := range key.Get(v) {
			rule, err := legacyMapping(text, key == settings.AppNameMappings)
			if err == nil {
				err = checkTarget(c, rule)
			}
			if err != nil {
				return nil, key.Place(v).Errorf("queue mapping %.80q: %w", text, err)
			}
			if !v.Version().Release().MappingsFallBack {
				if rule.Fallback = policy.Reject; strings.Contains(rule.Target, "%secondary_group") {
					rule.Fallback = policy.Skip
				}
			}
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

func checkTarget(c *policy.Config, m policy.Mapping) error {
	if refused := c.CheckTarget(m); refused != nil {
		return errors.New(refusal.Text(refused))
	}
	return nil
}

func legacyMapping(text string, byName bool) (policy.Mapping, error) {
	fields := strings.Split(text, ":")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	rule := policy.Mapping{Action: policy.ToQueue, Target: fields[len(fields)-1], Create: true, Fallback: policy.ToDefault}
	complete, anyone := !slices.Contains(fields, ""), ""
	switch {
	case byName && complete && len(fields) == 2:
		rule.Subject, anyone = policy.ByName, "%application"
	case byName:
		return rule, errors.New("must be NAME:QUEUE")
	case complete && len(fields) == 3 && fields[0] == "u":
		rule.Subject, anyone = policy.ByUser, "%user"
	case complete && len(fields) == 3 && fields[0] == "g":
		rule.Subject = policy.ByGroup
	default:
		return rule, errors.New("must be u:USER:QUEUE or g:GROUP:QUEUE")
	}
	if match := fields[len(fields)-2]; match != anyone {
		rule.Match = match
	}
	return rule, nil
}

type jsonRule struct {
	Type, Matches, Policy, ParentQueue, FallbackResult, CustomPlacement, Value string
	Create                                                                     *bool
}

var (
	jsonSubjects  = map[string]policy.Subject{"user": policy.ByUser, "group": policy.ByGroup, "application": policy.ByName}
	jsonFallbacks = map[string]policy.Action{"": policy.Skip, "skip": policy.Skip, "placeDefault": policy.ToDefault, "reject": policy.Reject}
	jsonTargets   = map[string]string{
		"user": "%user", "applicationName": "%application",
		"primaryGroup": "%primary_group", "primaryGroupUser": "%primary_group.%user",
		"secondaryGroup": "%secondary_group", "secondaryGroupUser": "%secondary_group.%user",
	}
)

func jsonMappings(text string, c *policy.Config) ([]policy.Mapping, error) {
	if text == "" {
		return nil, nil
	}
	var document struct{ Rules []jsonRule }
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return nil, err
	}
	rules := make([]policy.Mapping, len(document.Rules))
	for i, written := range document.Rules {
		var err error
		if rules[i], err = written.mapping(); err == nil {
			err = checkTarget(c, rules[i])
		}
		if err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	return rules, nil
}

func (r jsonRule) mapping() (policy.Mapping, error) {
	m := policy.Mapping{Match: r.Matches, Action: policy.ToQueue, Create: r.Create == nil || *r.Create}
	var ok bool
	if m.Subject, ok = jsonSubjects[r.Type]; !ok {
		return m, errors.New("type must be user, group or application")
	}
	if m.Fallback, ok = jsonFallbacks[r.FallbackResult]; !ok {
		return m, errors.New("fallbackResult must be skip, placeDefault or reject")
	}
	switch {
	case r.Matches == "" || r.Matches == "*" && m.Subject == policy.ByGroup:
		return m, errors.New("matches must be a name, or * for every user")
	case r.Matches == "*" && m.Subject == policy.ByUser:
		m.Match = ""
	}
	switch r.Policy {
	case "reject":
		m.Action = policy.Reject
	case "defaultQueue":
		m.Target, m.Create = "%default", false
	case "setDefaultQueue":
		m.Action, m.Target = policy.SetDefault, r.Value
	case "specified":
		m.Target = "%specified"
	case "custom":
		m.Target = r.CustomPlacement
	default:
		if m.Target, ok = jsonTargets[r.Policy]; !ok {
			return m, fmt.Errorf("unknown policy %.80q", r.Policy)
		}
		if r.ParentQueue != "" {
			m.Target = r.ParentQueue + "." + m.Target
		}
	}
	if m.Target == "" && m.Action != policy.Reject {
		return m, fmt.Errorf("the policy %s needs a queue, in customPlacement or value", r.Policy)
	}
	return m, nil
}
