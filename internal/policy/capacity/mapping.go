package capacity

import (
	"fmt"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
)

// Mapping is one rule that chooses a queue for an application.
type Mapping struct {
	Subject  Subject
	Match    string // the user, group or application name; empty matches all
	Action   Action
	Target   string // for ToQueue and SetDefault; a part may be a variable such as %user
	Create   bool   // the target may be created
	Fallback Action // if the target is no usable leaf: Skip, ToDefault or Reject
}

// Subject is what a mapping looks at.
type Subject uint8

// The subjects of mappings.
const (
	ByUser Subject = iota
	ByGroup
	ByName
)

// Action is what a mapping does with an application that it matches.
type Action uint8

// The actions of mappings.
const (
	Skip Action = iota
	ToQueue
	ToDefault
	SetDefault
	Reject
)

func (m Mapping) matches(s Applicant) bool {
	switch {
	case m.Match == "":
		return true
	case m.Subject == ByUser:
		return m.Match == s.User
	case m.Subject == ByGroup:
		return slices.Contains(s.Groups, m.Match)
	}
	return m.Match == s.Name
}

// mapped applies the mappings in order, and reports whether one of them chose a queue. See CSMappingPlacementRule.getPlacementForApp.
func (c *Config) mapped(s Applicant) (to destination, ok bool, err error) {
	if s.Queue != defaultQueue && !c.MappingsOverride {
		return to, false, nil
	}
	fallback := "root.default"
	for i, m := range c.Mappings {
		if !m.matches(s) {
			continue
		}
		action, why := m.Action, "it rejects all that it matches"
		if action == ToQueue {
			if to, err = c.target(c.expand(m.Target, s, fallback), m.Create); err == nil {
				return to, true, nil
			}
			action, why = m.Fallback, err.Error()
		}
		switch action {
		case SetDefault:
			fallback = c.expand(m.Target, s, fallback)
		case ToDefault:
			if to, err = c.target(fallback, false); err == nil {
				return to, true, nil
			}
			why = err.Error()
			fallthrough
		case Reject:
			return to, false, fmt.Errorf("queue mapping %d refused the application: %s", i+1, why)
		}
	}
	return destination{}, false, nil
}

func (c *Config) target(name string, create bool) (destination, error) {
	to, err := c.locate(name)
	if err == nil && len(to.missing) > 0 && !create {
		err = c.unknown(name)
	}
	return to, err
}

// expand fills in a target's variables.
func (c *Config) expand(target string, s Applicant, fallback string) string {
	parts := strings.Split(target, ".")
	for i, part := range parts {
		switch part {
		case "%user":
			parts[i] = cluster.QueueName(s.User)
		case "%application":
			parts[i] = s.Name
		case "%default":
			parts[i] = fallback
		case "%specified":
			if parts[i] = s.Queue; s.Queue == defaultQueue {
				parts[i] = ""
			}
		case "%primary_group":
			if parts[i] = ""; len(s.Groups) > 0 {
				parts[i] = cluster.QueueName(s.Groups[0])
			}
		case "%secondary_group": // the first that has a queue here
			parts[i] = ""
			for _, group := range s.Groups[min(1, len(s.Groups)):] {
				if q, _ := c.Find(strings.Join(append(parts[:i:i], cluster.QueueName(group)), ".")); q != nil {
					parts[i] = cluster.QueueName(group)
					break
				}
			}
		}
	}
	return strings.Join(parts, ".")
}

// CheckTarget returns why Hadoop would not start with m, or nil.
func (c *Config) CheckTarget(m Mapping) *cluster.Refusal {
	if err := c.CheckMapping(m); err != nil {
		return &cluster.Refusal{Cause: cluster.QueueRefused, Message: err.Error()}
	}
	return nil
}

// CheckMapping returns the reason for which Hadoop would not start with m, if there is one.
func (c *Config) CheckMapping(m Mapping) error {
	if m.Action != ToQueue || strings.HasPrefix(m.Target, "%") {
		return nil
	}
	fixed, _, hasVariable := strings.Cut(m.Target, ".%")
	if !hasVariable {
		_, err := c.locate(m.Target)
		return err
	}
	to, err := c.nearest(fixed)
	switch {
	case err != nil:
		return err
	case to.queue.Leaf:
		return fmt.Errorf("queue %s is a leaf, so no queue can be below it", to.queue.Path)
	case len(to.missing) > 1 || len(to.missing) == 1 && to.queue.Creation == NoCreation:
		return c.unknown(fixed)
	}
	return nil
}
