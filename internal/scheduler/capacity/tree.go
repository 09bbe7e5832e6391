package capacity

import (
	"slices"
	"strings"

	policy "allocbench/internal/policy/capacity"
	"allocbench/internal/releases"
	"allocbench/internal/settings"
)

// Limits on the queue tree, far above real use.
const (
	MaxQueues = 50_000
	MaxDepth  = 32 // levels, root included
)

const root = "root"

// builder makes queues from settings. Once the tree is built it is only read, so that any number of
// trials can create queues from it.
type builder struct {
	v        *settings.Values
	release  releases.Release
	c        *policy.Config
	labels   map[string][]string // by queue or template: the partitions that it has settings for
	weighted map[string][]string // by queue or template: the users that it gives a weight
	count    int
}

func buildQueues(v *settings.Values, c *policy.Config) error {
	b := &builder{v: v, release: v.Version().Release(), c: c, labels: map[string][]string{}, weighted: map[string][]string{}}
	for _, scope := range slices.Concat(settings.LabelCapacity.Scopes(v), settings.LabelMaximumCapacity.Scopes(v), settings.LabelMaxAMPercent.Scopes(v)) {
		b.labels[scope[0]] = append(b.labels[scope[0]], scope[1])
		if scope[0] != root { // root has every partition that any queue has
			b.labels[root] = append(b.labels[root], scope[1])
		}
	}
	for _, scope := range settings.QueueUserWeight.Scopes(v) {
		b.weighted[scope[0]] = append(b.weighted[scope[0]], scope[1])
	}
	var err error
	if c.Root, err = b.subtree(nil, root, 1); err != nil {
		return err
	}
	if err := b.checkTree(); err != nil {
		return err
	}
	for q := range c.Queues() {
		if q.Creation == policy.NoCreation {
			continue
		}
		if c.NewQueue == nil {
			b.v, c.NewQueue = v.Clone(), b.createdQueue // the caller may go on to change v
		}
		// A faulty template is better found now than by the first application that needs it.
		if _, err := c.NewQueue(q, "*", true); err != nil {
			return err
		}
	}
	return nil
}

// childNames returns the children that a queue lists, or the one that stands in for an empty configuration.
func childNames(v *settings.Values, path string) []string {
	if path == root && !settings.Queues.IsSet(v, root) && creation(v, root) == policy.NoCreation {
		return []string{"default"}
	}
	return settings.Queues.Get(v, path)
}

func creation(v *settings.Values, path string) policy.Creation {
	switch {
	case settings.QueueAutoCreateLegacy.Get(v, path):
		return policy.LegacyCreation
	case settings.QueueAutoCreate.Get(v, path):
		return policy.FlexibleCreation
	}
	return policy.NoCreation
}

func (b *builder) subtree(parent *policy.QueueConfig, name string, depth int) (*policy.QueueConfig, error) {
	q := newQueue(parent, name)
	names, at := childNames(b.v, q.Path), settings.Queues.Place(b.v, q.Path)
	q.Creation = creation(b.v, q.Path)
	q.Leaf = len(names) == 0 && q.Creation == policy.NoCreation
	switch b.count += len(names); {
	case b.count > MaxQueues:
		return nil, at.Errorf("more than the limit of %d queues", MaxQueues)
	case depth >= MaxDepth && len(names) > 0:
		return nil, at.Errorf("queues are nested deeper than the limit of %d levels", MaxDepth)
	case q.Leaf && parent == nil:
		return nil, at.Errorf("%s lists no queues; name at least one, such as default", settings.Queues.Name(root))
	}
	if err := b.configure(source{b, q, []string{q.Path}}); err != nil {
		return nil, err
	}
	seen := make(map[string]bool, len(names))
	for _, childName := range names {
		if strings.Contains(childName, ".") {
			return nil, at.Errorf("queue name %q has a dot; list children by their short names", childName)
		}
		if seen[childName] {
			return nil, at.Errorf("queue %s lists %q twice; remove one", q.Path, childName)
		}
		seen[childName] = true
		child, err := b.subtree(q, childName, depth+1)
		if err != nil {
			return nil, err
		}
		q.Children = append(q.Children, child)
	}
	return q, nil
}

func newQueue(parent *policy.QueueConfig, name string) *policy.QueueConfig {
	if parent == nil {
		return &policy.QueueConfig{Path: name, Name: name}
	}
	return &policy.QueueConfig{Path: parent.Path + "." + name, Name: name, Parent: parent}
}

// createdQueue is [policy.Config.NewQueue].
func (b *builder) createdQueue(parent *policy.QueueConfig, name string, leaf bool) (*policy.QueueConfig, error) {
	q := newQueue(parent, name)
	q.Leaf, q.Created = leaf, true
	if !leaf {
		q.Creation = policy.FlexibleCreation
	}
	if parent.Creation == policy.LegacyCreation {
		return q, b.configure(source{b, q, []string{parent.Path + settings.LegacyTemplate, q.Path}})
	}
	kind := settings.ParentTemplate
	if leaf {
		kind = settings.LeafTemplate
	}
	scopes := []string{q.Path}
	for _, template := range []string{kind, settings.AnyTemplate} {
		// The parent's own template comes first, then those with * for more and more of its path.
		names := strings.Split(parent.Path, ".")
		for wild := 0; wild <= min(len(names)-1, parent.MaxDepth); wild++ {
			scopes = append(scopes, strings.Join(names, ".")+template)
			names[len(names)-1-wild] = "*"
		}
	}
	return q, b.configure(source{b, q, scopes})
}
