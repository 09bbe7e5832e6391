//go:build hadoop

package hadoop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/workloads"
)

// Probe is a new application on a busy cluster, and what a ResourceManager granted it.
type Probe struct {
	Queue      string     `json:"queue"`
	User       string     `json:"user"`
	Memory     cluster.MB `json:"memory"`
	Containers int        `json:"containers"`
	Granted    int        `json:"granted"`
}

// BusySettings are the settings of the clusters that SaveBusyCluster builds.
var BusySettings = map[string]string{
	"capacity": "cs.schedule-asynchronously.enable=false yarn.scheduler.minimum-allocation-mb=512 yarn.scheduler.maximum-allocation-mb=16384 " +
		"cs.root.queues=etl,users cs.root.etl.capacity=30 cs.root.etl.maximum-capacity=45 cs.root.etl.user-limit-factor=0.5 " +
		"cs.root.etl.maximum-am-resource-percent=0.5 cs.root.users.capacity=70 cs.root.users.queues=adhoc,reports " +
		"cs.root.users.adhoc.capacity=80 cs.root.users.adhoc.user-limit-factor=2 cs.root.users.adhoc.maximum-am-resource-percent=0.5 " +
		"cs.root.users.reports.capacity=20 cs.root.users.reports.maximum-capacity=20",
	"fair": fairScheduler + "yarn.scheduler.maximum-allocation-mb=16384 fair.root.queues=etl,users fair.root.etl.maxResources=memory-mb=40960,vcores=100 " +
		"fair.root.users.weight=3 fair.root.users.queues=adhoc,reports fair.root.users.reports.maxRunningApps=1 " +
		"fair.root.users.adhoc.maxResources=memory-mb=65536,vcores=100",
}

// SaveBusyCluster loads a real ResourceManager and saves its replies in dir. Then it submits new
// applications, one at a time, and returns what each was granted. The test that uses it is in another
// package, because it imports bench.
func SaveBusyCluster(t *testing.T, release, scheduler, dir string) []Probe {
	launcher := &Launcher{LockStep: true}
	t.Cleanup(launcher.Close)
	nodes := append(equalNodes(4, 16384), equalNodes(2, 32768)...)
	nodes[0].Rack, nodes[5].Rack = "/east", "/west"
	s := open(t, launcher, Cluster{Settings: values(t, release, BusySettings[scheduler]), Nodes: nodes})

	load := func(queue, user string, master, task cluster.MB, tasks int) {
		id := s.submit(workloads.Submission{Queue: queue, User: user, Master: size(master)})
		s.rounds(2)
		if tasks > 0 {
			must(t, s.Allocate(0, id, []workloads.Ask{{Priority: 1, Size: size(task), Count: tasks}}, nil, &workloads.Reply{}))
			s.settle()
		}
	}
	load("root.users.adhoc", "amy", 1024, 4096, 7)
	load("root.users.adhoc", "bob", 2048, 3072, 5)
	load("root.etl", "cat", 1024, 2048, 30) // stops at a limit, with asks pending
	load("root.users.reports", "dan", 2048, 1024, 4)
	load("root.users.reports", "eve", 2048, 0, 0) // waits for its master

	for name, path := range map[string]string{
		"scheduler.json": "/ws/v1/cluster/scheduler", "nodes.json": "/ws/v1/cluster/nodes", "info.json": "/ws/v1/cluster/info",
		"apps.json": "/ws/v1/cluster/apps?states=ACCEPTED,RUNNING", "conf.json": "/conf",
	} {
		reply, err := s.Get(path)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), reply, 0o600))
	}

	probes := []Probe{
		{Queue: "root.etl", User: "cat", Memory: 1024, Containers: 50},
		{Queue: "root.etl", User: "new", Memory: 1024, Containers: 50},
		{Queue: "root.users.reports", User: "new", Memory: 1024, Containers: 5},
		{Queue: "root.users.adhoc", User: "new", Memory: 1024, Containers: 10},
		{Queue: "root.users.adhoc", User: "new", Memory: 1024, Containers: 100},
		{Queue: "root.users.adhoc", User: "new", Memory: 12288, Containers: 10},
	}
	for i, probe := range probes {
		id := s.submit(workloads.Submission{Queue: probe.Queue, User: probe.User}, workloads.Ask{Size: size(probe.Memory), Count: probe.Containers})
		probes[i].Granted = strings.Count(s.settle(), letter(id))
		must(t, s.Kill(0, id))
		s.masters = s.masters[:len(s.masters)-1]
		s.settle()
	}
	return probes
}

// settle heartbeats until three rounds in a row have granted nothing, and returns the grants.
func (s *player) settle() (grants string) {
	for {
		more := strings.Trim(s.rounds(3), "- ")
		if more == "" {
			return grants
		}
		grants += more
	}
}
