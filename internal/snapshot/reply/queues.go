package reply

import "strings"

// Queue is one queue of the scheduler reply.
type Queue struct {
	Object
	Name, Path string
	Children   []*Queue
}

// ReadQueues reads the tree under root, in which children finds a queue's entries.
func ReadQueues(root Object, children func(Object) []Object) *Queue {
	return (&Queue{Object: root, Name: "root", Path: "root"}).read(children, 0)
}

func (q *Queue) read(children func(Object) []Object, depth int) *Queue {
	if depth > maxQueueDepth {
		q.Fail("queues are nested deeper than the limit of %d", maxQueueDepth)
		return q
	}
	for _, entry := range children(q.Object) {
		entry.Require("queueName")
		name := entry.Text("queueName")
		name = name[strings.LastIndexByte(name, '.')+1:]
		q.Children = append(q.Children, (&Queue{Object: entry, Name: name, Path: q.Path + "." + name}).read(children, depth+1))
	}
	return q
}

// Leaves returns the queues without children, from q down.
func (q *Queue) Leaves() (leaves []*Queue) {
	if len(q.Children) == 0 {
		return []*Queue{q}
	}
	for _, child := range q.Children {
		leaves = append(leaves, child.Leaves()...)
	}
	return leaves
}

// Partition returns a field that is a label expression, without Hadoop's display names for none.
func (o Object) Partition(name string) string {
	if label := strings.TrimSpace(o.Text(name)); !strings.HasPrefix(label, "<") {
		return label
	}
	return ""
}
