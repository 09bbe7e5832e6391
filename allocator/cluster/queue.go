package cluster

import (
	"strings"

	"allocbench/internal/atom"
)

// Queue is a queue's state. Its usage is per partition, and a parent's include its descendants.
type Queue struct {
	Index  int // counts queues from 0 in order of creation
	Path   string
	Parent *Queue
	Usage  []Usage
	// Masters covers all partitions, and stays empty without Options.LimitMasters.
	Masters *Usage
	// Policy is the policy's own record. Set it before the queue gets an application.
	Policy any

	users map[string]*User
	shard *Shard // of a child of root
}

// User is one user's state within one leaf queue.
type User struct {
	Index int // counts users from 0 across all queues
	Name  string
	Usage []Usage

	// Activated is the policy's count of the user's activated applications; see [App.MakesUserActive].
	Activated   atom.Word
	userDropped atom.Pointer[[]*App]
}

// QueueName spells a user's or group's name as Hadoop does in a queue's, where a dot would start another level.
func QueueName(name string) string { return strings.ReplaceAll(name, ".", "_dot_") }

// Root returns the root queue.
func (c *Cluster) Root() *Queue { return c.root }

// Queues returns every queue, parents before children. It is for the control goroutine.
func (c *Cluster) Queues() []*Queue { return c.queues }

// AddQueue adds a queue with no limit.
func (c *Cluster) AddQueue(parent *Queue, path string) *Queue {
	q := &Queue{Index: len(c.queues), Path: path, Parent: parent, Usage: newUsages(len(c.labels)), Masters: &newUsages(1)[0]}
	c.queues = append(c.queues, q)
	return q
}

func (c *Cluster) user(leaf *Queue, name string) *User {
	user := leaf.users[name]
	if user == nil {
		if leaf.users == nil {
			leaf.users = map[string]*User{}
		}
		user = &User{Index: c.users, Name: name, Usage: newUsages(len(c.labels))}
		leaf.users[name] = user
		c.users++
	}
	return user
}
