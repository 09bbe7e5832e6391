//go:build hadoop

package hadoop

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Contended is a real ResourceManager with random queues, under more load than it can take. The
// test that uses it is in another package, because it imports explain.
type Contended struct {
	s      *player
	random *rand.Rand
	live   []cluster.AppID
	tasks  map[cluster.AppID]workloads.Ask // what each will ask for once it has a master
}

var contendedLeaves = []string{"root.etl", "root.users.adhoc", "root.users.reports"}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// RandomQueues are settings for [NewContended], by the name of the scheduler and its variant.
var RandomQueues = map[string]func(*rand.Rand) string{
	"capacity": randomCapacityQueues,
	"capacity-dominant": func(r *rand.Rand) string {
		return "cs.resource-calculator=" + settings.DominantCalculatorClass + " " + randomCapacityQueues(r)
	},
	"fair": randomFairQueues,
}

func randomCapacityQueues(r *rand.Rand) string {
	etl, adhoc := pick(r, 20, 35, 50, 70), pick(r, 25, 50, 80)
	words := fmt.Sprintf("cs.schedule-asynchronously.enable=false yarn.cluster.max-application-priority=5 cs.root.queues=etl,users cs.root.users.queues=adhoc,reports "+
		"cs.root.etl.capacity=%d cs.root.users.capacity=%d cs.root.users.adhoc.capacity=%d cs.root.users.reports.capacity=%d cs.root.users.maximum-capacity=%d",
		etl, 100-etl, adhoc, 100-adhoc, pick(r, 80, 100))
	for _, leaf := range contendedLeaves {
		words += fmt.Sprintf(" cs.%[1]s.maximum-capacity=%[2]d cs.%[1]s.maximum-am-resource-percent=%[3]v cs.%[1]s.user-limit-factor=%[4]v cs.%[1]s.minimum-user-limit-percent=%[5]d cs.%[1]s.ordering-policy=%[6]s",
			leaf, pick(r, 80, 100), pick(r, 0.05, 0.1, 0.2, 0.5), pick(r, 0.5, 1, 2, 4), pick(r, 25, 50, 100, 100), pick(r, "fifo", "fifo", "fair"))
		if r.IntN(5) == 0 {
			words += fmt.Sprintf(" cs.%s.max-parallel-apps=%d", leaf, 2+r.IntN(2))
		}
	}
	return words
}

func randomFairQueues(r *rand.Rand) string {
	words := fairScheduler + "fs.assignmultiple=true fair.root.queues=etl,users fair.root.users.queues=adhoc,reports"
	for _, leaf := range contendedLeaves {
		words += fmt.Sprintf(" fair.%[1]s.weight=%[2]d fair.%[1]s.maxAMShare=%[3]v fair.%[1]s.schedulingPolicy=%[4]s",
			leaf, 1+r.IntN(3), pick(r, 0.2, 0.3, 0.5, 0.8), pick(r, "fair", "fair", "fifo"))
		if r.IntN(2) == 0 {
			words += fmt.Sprintf(" fair.%s.maxResources=memory-mb=%d,vcores=100", leaf, pick(r, 8192, 12288, 20480))
		}
		if r.IntN(3) == 0 {
			words += fmt.Sprintf(" fair.%s.maxRunningApps=%d", leaf, 1+r.IntN(3))
		}
	}
	if r.IntN(4) == 0 {
		words += " " + settings.FairUserMaxApps.Name("amy") + "=2"
	}
	return words
}

// NewContended opens a session, which lasts until the test ends.
func NewContended(t *testing.T, launcher *Launcher, release, words string, random *rand.Rand) *Contended {
	nodes := equalNodes(2+random.IntN(2), pick[cluster.MB](random, 12288, 16384, 24576))
	return &Contended{s: open(t, launcher, Cluster{Settings: values(t, release, words), Nodes: nodes}), random: random, tasks: map[cluster.AppID]workloads.Ask{}}
}

// Churn ends some applications and submits others.
func (c *Contended) Churn() {
	r, s := c.random, c.s
	for range r.IntN(1 + len(c.live)/2) {
		id := pick(r, c.live...)
		isIt := func(other cluster.AppID) bool { return other == id }
		must(s.t, s.Kill(0, id))
		c.live, s.masters = slices.DeleteFunc(c.live, isIt), slices.DeleteFunc(s.masters, isIt)
	}
	for range max(2, 7-len(c.live)) {
		id := s.submit(workloads.Submission{
			Queue: pick(r, contendedLeaves...), User: pick(r, "amy", "bob", "cat"), Priority: pick[int32](r, 0, 0, 3), Master: size(pick[cluster.MB](r, 1024, 2048, 3072)),
		})
		c.live, c.tasks[id] = append(c.live, id), workloads.Ask{Priority: 1, Size: size(pick[cluster.MB](r, 1024, 2048, 4096)), Count: r.IntN(6)}
		if r.IntN(2) == 0 {
			s.rounds(1)
			c.ask()
		}
	}
	for c.settle(); c.ask(); {
		c.settle()
	}
}

// ask has the masters that have started ask for their tasks, and reports whether any did.
func (c *Contended) ask() (asked bool) {
	for _, id := range c.s.masters {
		if ask := c.tasks[id]; ask.Count > 0 {
			must(c.s.t, c.s.Allocate(0, id, []workloads.Ask{ask}, nil, &workloads.Reply{}))
			asked = true
		}
		delete(c.tasks, id)
	}
	return asked
}

// settle heartbeats until two rounds have granted nothing. The first may only drop a reservation.
func (c *Contended) settle() {
	for quiet := 0; quiet < 2; quiet++ {
		before := len(c.s.granted)
		if c.s.rounds(1); len(c.s.granted) > before {
			quiet = -1
		}
	}
}

// Save writes the replies into dir, and returns the path of a file there that has the settings.
func (c *Contended) Save(dir string) string {
	for _, endpoint := range []string{"scheduler", "nodes", "info", "apps?states=ACCEPTED,RUNNING"} {
		reply, err := c.s.Get("/ws/v1/cluster/" + endpoint)
		must(c.s.t, err)
		name, _, _ := strings.Cut(endpoint, "?")
		must(c.s.t, os.WriteFile(filepath.Join(dir, name+".json"), reply, 0o600))
	}
	var lines string
	for _, entry := range c.s.cluster.Settings.Entries() {
		lines += entry.Key + "=" + entry.Value + "\n"
	}
	path := filepath.Join(dir, "settings.txt")
	must(c.s.t, os.WriteFile(path, []byte(lines), 0o600))
	return path
}

// Refresh changes settings and refreshes the queues, as an administrator would, and lets the scheduler
// settle. It does nothing, and returns false, if the change needs a restart.
func (c *Contended) Refresh(changes map[string]string) bool {
	changed := c.s.cluster
	changed.Settings = changed.Settings.Clone()
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		must(c.s.t, changed.Settings.Set(key, changes[key], input.Place{}))
	}
	config, err := changed.config()
	must(c.s.t, err)
	if config.StartupKey() != c.s.server.startupKey {
		return false
	}
	must(c.s.t, c.s.server.refresh(config))
	c.s.cluster = changed
	c.settle()
	return true
}
