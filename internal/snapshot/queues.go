package snapshot

import (
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
)

// queue is one queue of the scheduler reply.
type queue struct {
	object
	path     string
	children []*queue
}

// queueTree is the scheduler reply.
type queueTree struct {
	fair   bool
	root   *queue
	leaves []*queue
	paths  map[string]string // of leaves, by short name
}

func (r *reading) readQueues(reply *reply) error {
	info := reply.object(reply.root).child("schedulerInfo")
	r.Fair = info.has("rootQueue")
	r.queues = &queueTree{fair: r.Fair, paths: map[string]string{}}
	switch {
	case r.Fair:
		info = info.child("rootQueue")
	case !info.has("queues"):
		return input.Place{File: reply.path}.Errorf("lists the queues of neither the Capacity nor the Fair Scheduler")
	}
	r.queues.root = r.queues.read(info, "root", 0)
	return reply.err
}

func (t *queueTree) read(info object, path string, depth int) *queue {
	q := &queue{object: info, path: path}
	if depth > maxQueueDepth {
		info.reply.fail(info.self, "queues are nested deeper than the limit of %d", maxQueueDepth)
		return q
	}
	children := info.child("queues").list("queue")
	if t.fair {
		if children = info.child("childQueues").list("queue"); len(children) == 0 && !info.child("childQueues").has("queue") {
			children = info.list("childQueues") // before 2.8 the list has no wrapper
		}
	}
	for _, child := range children {
		child.require("queueName")
		q.children = append(q.children, t.read(child, path+"."+shortName(child.text("queueName")), depth+1))
	}
	if len(children) == 0 {
		t.leaves = append(t.leaves, q)
		t.paths[shortName(path)] = path
	}
	return q
}

func shortName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// pathOf returns the full path of an application's queue, which older releases give by its short name.
func (t *queueTree) pathOf(name string) string {
	if path, ok := t.paths[name]; ok {
		return path
	}
	return name
}

// masters returns what the queue's application masters hold.
func (q *queue) masters(extras cluster.Extras) cluster.Resources {
	return q.child("usedAMResource").resources(extras).Max(q.child("amUsedResources").resources(extras))
}
