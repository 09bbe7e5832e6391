package capacity

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
)

// Applicant is what placement knows of an application.
type Applicant struct {
	User   string
	Groups []string // the primary one first
	Name   string
	Queue  string // a full path or a short name; empty is "default"
	Placed bool   // it is already in Queue: mappings, ACLs and a stopped state do not apply
}

const defaultQueue = "default"

// Place returns the leaf that an application goes to. If that leaf, and perhaps parents of it, had to
// be created they are now in the tree, and every allotment may have changed. A refusal changes nothing.
func (c *Config) Place(s Applicant) (leaf *QueueConfig, created bool, refusal *cluster.Refusal) {
	leaf, top, err := c.choose(s)
	if err == nil && !s.Placed {
		err = c.admit(s, leaf)
	}
	if err != nil {
		return nil, false, &cluster.Refusal{Cause: cluster.QueueRefused, Message: err.Error()}
	}
	if top != nil {
		top.Parent.Children = append(top.Parent.Children, top)
	}
	return leaf, top != nil, nil
}

// choose finds or builds the leaf. top is the highest queue that it built, not yet among its parent's children.
func (c *Config) choose(s Applicant) (leaf, top *QueueConfig, err error) {
	if s.Queue == "" {
		s.Queue = defaultQueue
	}
	var to destination
	var mapped bool
	if !s.Placed {
		to, mapped, err = c.mapped(s)
	}
	if err == nil && !mapped {
		to, err = c.locate(s.Queue)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case !mapped && !s.Placed && (to.queue.Creation == LegacyCreation || to.queue.Created && to.queue.Parent.Creation == LegacyCreation):
		return nil, nil, fmt.Errorf("queue %q can be reached only through a queue mapping", s.Queue)
	}
	leaf = to.queue
	for i, name := range to.missing {
		child, err := c.create(leaf, name, i == len(to.missing)-1)
		if err != nil {
			return nil, nil, err
		}
		if top == nil {
			top = child
		} else {
			leaf.Children = append(leaf.Children, child)
		}
		leaf = child
	}
	return leaf, top, nil
}

// admit follows CapacityScheduler.addApplication.
func (c *Config) admit(s Applicant, leaf *QueueConfig) error {
	allowed := !c.EnforceACLs
	for q := leaf; q != nil; q = q.Parent {
		allowed = allowed || q.Submit.Admits(s.User, s.Groups) || q.Administer.Admits(s.User, s.Groups)
	}
	switch {
	case !allowed:
		return fmt.Errorf("user %q is in no ACL of queue %s or its parents", s.User, leaf.Path)
	case leaf.Stopped:
		return fmt.Errorf("queue %s is stopped", leaf.Path)
	}
	return nil
}

// destination is a leaf, or a parent with the names of the queues to create below it.
type destination struct {
	queue   *QueueConfig
	missing []string
}

// nearest follows a name as far as its queues exist. Its first part may be any queue's short name.
func (c *Config) nearest(name string) (destination, error) {
	names := strings.Split(name, ".")
	queue, ambiguous := c.Find(names[0])
	if ambiguous {
		return destination{}, fmt.Errorf("several queues are named %q; give the full path", names[0])
	}
	if queue == nil || slices.Contains(names, "") {
		return destination{}, c.unknown(name)
	}
	for names = names[1:]; len(names) > 0; names = names[1:] {
		child := queue.child(names[0])
		if child == nil {
			break
		}
		queue = child
	}
	return destination{queue, names}, nil
}

// locate resolves the name of a leaf that exists or may be created.
func (c *Config) locate(name string) (destination, error) {
	to, err := c.nearest(name)
	switch {
	case err != nil:
		return to, err
	case len(to.missing) == 0 && !to.queue.Leaf:
		return to, fmt.Errorf("queue %s is a parent; applications go in leaves", to.queue.Path)
	case len(to.missing) == 0:
		return to, nil
	case to.queue.Creation == NoCreation:
		return to, c.unknown(name)
	}
	configured, depth := to.queue, len(to.missing)
	for ; configured.Created; configured = configured.Parent {
		depth++
	}
	if depth > configured.MaxDepth {
		return to, fmt.Errorf("queue %q would be %d levels below %s, which creates at most %d", name, depth, configured.Path, configured.MaxDepth)
	}
	return to, nil
}

func (c *Config) unknown(name string) error {
	const shown = 5
	var leaves []string
	for q := range c.Queues() {
		if len(leaves) > shown {
			leaves[shown] = "..."
			break
		}
		if q.Leaf {
			leaves = append(leaves, q.Path)
		}
	}
	if len(leaves) == 0 {
		return fmt.Errorf("there is no queue %q", name)
	}
	return fmt.Errorf("there is no queue %q; the leaves are %s", name, strings.Join(leaves, ", "))
}

// create follows CapacitySchedulerQueueManager.createQueue.
func (c *Config) create(parent *QueueConfig, name string, leaf bool) (*QueueConfig, error) {
	if len(parent.Children) >= parent.MaxChildren {
		return nil, fmt.Errorf("queue %s already has its limit of %d children", parent.Path, parent.MaxChildren)
	}
	weighted := func(q *QueueConfig) bool { return q.Shares[""].Capacity.Form() == Weight }
	if parent.Creation == FlexibleCreation && !c.VectorMode && len(parent.Children) > 0 && !slices.ContainsFunc(parent.Children, weighted) {
		return nil, fmt.Errorf("queue %s creates no queues, because its children's capacities are not weights", parent.Path)
	}
	child, err := c.NewQueue(parent, name, leaf)
	if err != nil || parent.Creation != LegacyCreation {
		return child, err
	}
	return child, withholdGuarantees(child)
}

// withholdGuarantees leaves a new legacy leaf without a guarantee wherever its siblings have used
// up the parent's.
func withholdGuarantees(leaf *QueueConfig) error {
	const tolerance = 1e-4
	leaf.Shares = maps.Clone(leaf.Shares)
	for label, share := range leaf.Shares {
		fraction, memory := share.Capacity.Fraction(), share.Capacity.Amounts().Memory
		for _, sibling := range leaf.Parent.Children {
			if !sibling.Created { // Hadoop keeps no account of the listed ones here
				continue
			}
			fraction += sibling.Shares[label].Capacity.Fraction()
			memory += sibling.Shares[label].Capacity.Amounts().Memory
		}
		if fraction <= 1+tolerance && memory <= leaf.Parent.Shares[label].Capacity.Amounts().Memory {
			continue
		}
		if leaf.Parent.StrictCreation && label == "" {
			return errors.New("queue " + leaf.Parent.Path + " has no guarantee left for another leaf")
		}
		share.Capacity = Uniform(share.Capacity.Form(), 0)
		leaf.Shares[label] = share
	}
	return nil
}
