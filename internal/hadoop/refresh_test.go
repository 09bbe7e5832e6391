//go:build hadoop

package hadoop

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allocbench/internal/input"
	"allocbench/internal/scheduler/capacity"
	"allocbench/internal/settings"
)

// randomQueue is what a random change can touch. Every queue has a weight, so any tree adds up.
type randomQueue struct {
	weight, largest int
	stopped         bool
}

type randomTree map[string]randomQueue

func (tree randomTree) values(t *testing.T, deletedStopped []string) *settings.Values {
	v, children := values(t, "3.4", ""), map[string][]string{}
	set := func(key, value string) { must(t, v.Set(key, value, input.Place{})) }
	for _, path := range slices.Sorted(maps.Keys(tree)) {
		q, dot := tree[path], strings.LastIndexByte(path, '.')
		children[path[:dot]] = append(children[path[:dot]], path[dot+1:])
		set(settings.QueueCapacity.Name(path), strconv.Itoa(q.weight)+"w")
		set(settings.QueueState.Name(path), map[bool]string{true: "STOPPED", false: "RUNNING"}[q.stopped])
		set(settings.CapacityPrefix+path+".maximum-allocation-mb", strconv.Itoa(1024*q.largest))
	}
	for parent, names := range children {
		set(settings.Queues.Name(parent), strings.Join(names, ","))
	}
	for _, path := range deletedStopped {
		set(settings.QueueState.Name(path), "STOPPED")
	}
	return v
}

// changed makes one change to a copy of the tree.
func (tree randomTree) changed(r *rand.Rand, name string) (next randomTree, what string, deletedStopped []string) {
	next = maps.Clone(tree)
	path := pick(r, slices.Sorted(maps.Keys(tree))...)
	q, under := tree[path], slices.DeleteFunc(slices.Sorted(maps.Keys(tree)), func(p string) bool { return !strings.HasPrefix(p+".", path+".") })
	switch what = pick(r, "weight", "largest", "state", "sibling", "child", "stopped child", "delete", "stop and delete"); what {
	case "weight":
		next[path] = randomQueue{1 + r.IntN(9), q.largest, q.stopped}
	case "largest":
		next[path] = randomQueue{q.weight, 1 + r.IntN(8), q.stopped}
	case "state", "stopped child":
		for _, p := range under {
			next[p] = randomQueue{tree[p].weight, tree[p].largest, what != "state" || !q.stopped}
		}
		if what != "state" {
			next[path+"."+name] = next[path]
		}
	case "sibling":
		next[path[:strings.LastIndexByte(path, '.')+1]+name] = q
	case "child":
		next[path+"."+name] = q
	case "stop and delete":
		deletedStopped = under
		fallthrough
	default:
		maps.DeleteFunc(next, func(p string, _ randomQueue) bool { return slices.Contains(under, p) })
	}
	return next, what + " of " + path, deletedStopped
}

func TestARefreshIsRefusedExactlyWhenPredicted(t *testing.T) {
	launcher, random := &Launcher{LockStep: true}, rand.New(rand.NewPCG(1, 16))
	t.Cleanup(func() { launcher.Close() })
	tree := randomTree{"root.a": {1, 4, false}, "root.b": {2, 4, false}, "root.b.c": {1, 4, false}}
	s := open(t, launcher, Cluster{Settings: tree.values(t, nil), Nodes: equalNodes(2, 16384)})
	refusals := map[bool]int{}
	for i := range 150 {
		next, what, deletedStopped := tree.changed(random, "q"+strconv.Itoa(i))
		changed := s.cluster
		changed.Settings = next.values(t, deletedStopped)
		predicted, err := capacity.Scheduler{}.Refresh(tree.values(t, nil), changed.Settings, nil)
		if err != nil || len(next) == 0 {
			continue // not even a start would accept it
		}
		config, err := changed.config()
		must(t, err)
		err = s.server.refresh(config)
		if refusals[err != nil]++; (err != nil) != (len(predicted.Refused) > 0) {
			t.Fatalf("%s in %v: predicted %q, but Hadoop says %v", what, tree, predicted.Refused, err)
		}
		if err == nil {
			tree = next
		}
	}
	if t.Logf("%d refreshes were accepted and %d refused", refusals[false], refusals[true]); min(refusals[false], refusals[true]) < 10 {
		t.Error("too few of one kind to tell anything")
	}
}
