package conform

import (
	"maps"
	"slices"
	"strings"
)

// These build the edits with which a [Rule] is taken out of a case.

func set(key string, value any) func(*Case) { return func(c *Case) { c.Set(key, value) } }

func both(first, second func(*Case)) func(*Case) {
	return func(c *Case) {
		first(c)
		second(c)
	}
}

// replace changes the values of the settings whose keys have an ending.
func replace(ending string, change func(key, value string) string) func(*Case) {
	return func(c *Case) {
		for key, value := range c.Config {
			if strings.HasSuffix(key, ending) {
				c.Config[key] = change(key, value)
			}
		}
	}
}

// where makes an edit only in the cases that have a setting written as value.
func where(key, value string, edit func(*Case)) func(*Case) {
	return func(c *Case) {
		if c.Config[key] == value {
			edit(c)
		}
	}
}

// unset returns to their defaults the settings whose keys have one of the endings.
func unset(endings ...string) func(*Case) {
	return func(c *Case) {
		for _, ending := range endings {
			maps.DeleteFunc(c.Config, func(key, _ string) bool { return strings.HasSuffix(key, ending) })
		}
	}
}

// skip leaves out the steps of a kind.
func skip(op Op) func(*Case) {
	return func(c *Case) { c.Steps = slices.DeleteFunc(c.Steps, func(s Step) bool { return s.Op == op }) }
}

// eachStep changes the steps of a kind.
func eachStep(op Op, change func(*Step)) func(*Case) {
	return func(c *Case) {
		for i := range c.Steps {
			if c.Steps[i].Op == op {
				change(&c.Steps[i])
			}
		}
	}
}

// eachNode changes every node, those that join later too.
func eachNode(change func(*Node)) func(*Case) {
	return func(c *Case) {
		for i := range c.Nodes {
			change(&c.Nodes[i])
		}
		eachStep(AddNode, func(s *Step) {
			node := s.node()
			change(&node)
			s.Size, s.Rack, s.Label = node.Size, node.Rack, node.Label
		})(c)
	}
}
