package capacity

import (
	"iter"
	"slices"
	"strings"
)

// Clone returns a copy with a queue tree of its own.
func (c *Config) Clone() *Config {
	clone := *c
	clone.Root = c.Root.cloneUnder(nil)
	return &clone
}

func (q *QueueConfig) cloneUnder(parent *QueueConfig) *QueueConfig {
	clone := *q
	clone.Parent, clone.Children = parent, slices.Clone(q.Children)
	for i, child := range q.Children {
		clone.Children[i] = child.cloneUnder(&clone)
	}
	return &clone
}

// Queues yields every queue, each before its children.
func (c *Config) Queues() iter.Seq[*QueueConfig] {
	return func(yield func(*QueueConfig) bool) { c.Root.walk(yield) }
}

func (q *QueueConfig) walk(yield func(*QueueConfig) bool) bool {
	return yield(q) && !slices.ContainsFunc(q.Children, func(child *QueueConfig) bool { return !child.walk(yield) })
}

// Find returns the queue with a full path or a short name. It returns nil if there is none, or if
// the name is ambiguous because several queues have it.
func (c *Config) Find(name string) (queue *QueueConfig, ambiguous bool) {
	if name == c.Root.Path {
		return c.Root, false
	}
	if below, isPath := strings.CutPrefix(name, c.Root.Path+"."); isPath {
		queue = c.Root
		for segment := range strings.SplitSeq(below, ".") {
			if queue = queue.child(segment); queue == nil {
				break
			}
		}
		return queue, false
	}
	for q := range c.Queues() {
		if q.Name == name {
			if queue != nil {
				return nil, true
			}
			queue = q
		}
	}
	return queue, false
}

func (q *QueueConfig) child(name string) *QueueConfig {
	for _, child := range q.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}
