// Package snapshot describes the load that a cluster is already under: either read from saved
// replies of a ResourceManager's REST API, or made up to fill a share of the cluster.
//
// Nothing that it returns holds a host name, an address or an application's name, which is often
// the text of a query.
package snapshot

import (
	"fmt"
	"os"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/scheduler"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/snapshot/reply"
	"allocbench/workloads"
)

// Snapshot is a cluster at one moment.
type Snapshot struct {
	Hadoop string // the ResourceManager's version, if the info reply was saved
	Extras cluster.Extras
	Nodes  []cluster.NodeSpec
	Apps   []App    // by ID, which is the order in which they were submitted
	Files  []string // the replies that the nodes and applications came from
	Conf   []string // configuration files that were saved beside the replies, in Hadoop's order
	Notes  []string // where the snapshot had to be approximated
	// GuessedMinimum is the minimum allocation, if Complete had to infer it. The true one divides it.
	GuessedMinimum cluster.MB

	scheduler     scheduler.Scheduler
	root          *reply.Queue
	shared        []string // the non-exclusive labels
	sharedIsKnown bool
}

// App is an application that is in the scheduler.
type App struct {
	ID       string
	User     string
	Queue    string // the full path
	Priority int32
	Label    string
	Master   cluster.Resources // zero if unmanaged; it runs if Holding has it
	Holding  []workloads.Held
	Pending  []workloads.Ask
	Waiting
}

// Waits reports whether the application lacks its master or has asks outstanding.
func (a App) Waits() bool { return len(a.Pending) > 0 || len(a.Holding) == 0 && !a.Master.IsZero() }

// MasterLabel returns the partition in which the application counts against the limits on masters.
func (a App) MasterLabel() string {
	if a.Master.IsZero() {
		return ""
	}
	return a.Label
}

// Submission returns the application as load that is already there.
func (a App) Submission() workloads.Submission {
	return workloads.Submission{
		Name: a.ID, User: a.User, Queue: a.Queue, Priority: a.Priority, Label: a.Label,
		Master: a.Master, Holding: a.Holding, Background: true, Placed: true,
	}
}

// Memory returns what the application's containers hold.
func (a App) Memory() (held cluster.MB) {
	for _, h := range a.Holding {
		held += h.Size.Memory * cluster.MB(h.Count)
	}
	return held
}

// reading is a snapshot being read.
type reading struct {
	*Snapshot
	loads       []node // by NodeID
	nodeByName  map[string]cluster.NodeID
	paths       map[string]string // of leaves, by the short names that older releases give
	absent      []string          // the nodes that take no containers, in phrases
	unplaceable int               // pending containers that were left out
}

func (r *reading) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Read reads scheduler.json, nodes.json, apps.json and, if they are there, info.json and labels.json from dir. Its
// errors are [input.Error]s.
func Read(files *input.Files, dir string) (*Snapshot, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, input.FileError(dir, err)
	} else if !info.IsDir() {
		return nil, input.Place{File: dir}.Errorf("a snapshot is a folder that holds scheduler.json, nodes.json and apps.json")
	}
	s, err := readCluster(func(endpoint string) (reply.Object, error) { return reply.Open(files, dir, endpoint) })
	if err != nil {
		return nil, err
	}
	s.Conf = confFiles(dir)
	if reply.Find(dir, "info.json", "info") != "" {
		info, err := reply.Open(files, dir, "info")
		if err != nil {
			return nil, err
		}
		s.Hadoop = info.Text("resourceManagerVersion")
	}
	if path := reply.Find(dir, "labels.json", "get-node-labels.json", "get-node-labels"); path != "" {
		labels, err := reply.OpenLabels(files, path)
		if err != nil {
			return nil, err
		}
		s.readLabels(labels)
	}
	return s, nil
}

// readCluster reads the queues, the nodes and the applications, each of which needs those before it.
func readCluster(open func(endpoint string) (reply.Object, error)) (*Snapshot, error) {
	r := &reading{Snapshot: &Snapshot{}, nodeByName: map[string]cluster.NodeID{}, paths: map[string]string{}}
	for _, part := range []struct {
		endpoint string
		read     func(reply.Object) error
	}{{"scheduler", r.readQueues}, {"nodes", r.readNodes}, {"apps", r.readLoad}} {
		saved, err := open(part.endpoint)
		if err != nil {
			return nil, err
		}
		if err := part.read(saved); err != nil {
			return nil, err
		}
		r.Files = append(r.Files, saved.Place().File)
	}
	return r.Snapshot, r.root.Err() // the later parts read more of the queues' fields
}

// readQueues finds the scheduler that can read the reply.
func (r *reading) readQueues(saved reply.Object) error {
	info := saved.Child("schedulerInfo")
	for _, r.scheduler = range schedulers.All {
		if r.root = r.scheduler.ReplyQueues(info); r.root != nil {
			for _, leaf := range r.root.Leaves() {
				r.paths[leaf.Name] = leaf.Path
			}
			return saved.Err()
		}
	}
	return saved.Place().Errorf("lists the queues of neither the Capacity nor the Fair Scheduler")
}

func confFiles(dir string) []string {
	var paths []string
	for _, names := range [][]string{
		{"conf.xml", "conf.json", "conf"}, {"yarn-site.xml"}, {"resource-types.xml"}, {"capacity-scheduler.xml"},
		{"scheduler-conf.json", "scheduler-conf.xml", "scheduler-conf"}, {"fair-scheduler.xml"},
	} {
		if path := reply.Find(dir, names...); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
