// Package resident is the load of applications that were in the cluster before the trial began, by a
// snapshot or by a scenario's list of residents.
package resident

import (
	"fmt"
	"path/filepath"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/doc"
	"allocbench/internal/hadoopconf"
	"allocbench/internal/input"
	"allocbench/internal/load"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot"
)

// source has a nil snapshot if the scenario only lists residents.
type source struct {
	dir      string
	snapshot *snapshot.Snapshot
}

// Open reads the scenario's snapshot.
func Open(s *scenario.Scenario) (load.Source, error) {
	if s.Snapshot == "" {
		if len(s.Residents) == 0 {
			return nil, nil
		}
		return source{}, nil
	}
	// A scenario file's nodes give way to a snapshot, but a flag's were meant to count.
	if slices.ContainsFunc(s.Nodes, func(g scenario.NodeGroup) bool { return g.PlaceOf("count", "memory", "vcores").Line == 0 }) {
		return nil, s.PlaceOf("snapshot").Errorf("a snapshot already has the cluster's nodes; leave out --nodes, --node-memory and --node-vcores")
	}
	saved, err := snapshot.Read(s.Snapshot)
	if err == nil && len(saved.Nodes) > load.MaxNodes {
		err = s.PlaceOf("snapshot").Errorf("the cluster is past the limit of %d nodes", load.MaxNodes)
	}
	return source{s.Snapshot, saved}, err
}

func (s source) Configuration() (scenario.Setting, []string) {
	if s.snapshot == nil {
		return scenario.Setting{}, nil
	}
	return scenario.Setting{Value: s.snapshot.Hadoop, Place: input.Place{File: filepath.Join(s.dir, "info.json")}}, s.snapshot.Conf
}

func (s source) Complete(d *load.Draft) error {
	if s.snapshot == nil {
		return nil
	}
	isAllocations := func(f hadoopconf.File) bool { return f.Form == hadoopconf.FairAllocations }
	err := s.snapshot.Complete(d.Settings, slices.ContainsFunc(d.Files.Files, isAllocations) || settings.FairQueues.IsSet(d.Settings, "root"))
	d.Nodes, d.Extras, d.Real = s.snapshot.Nodes, slices.Clone(s.snapshot.Extras), true
	d.Assumption, d.Notes = "The cluster is otherwise idle, as it is in the snapshot.", append(d.Notes, s.snapshot.Notes...)
	d.ListExtras()
	return err
}

func (s source) Load(d *load.Draft) (load.Load, error) {
	l := Load{FromSnapshot: s.snapshot != nil}
	if l.FromSnapshot {
		l.Apps = slices.Clip(s.snapshot.Apps)
	}
	for _, r := range d.Scenario.Residents {
		app, err := read(r, &d.Cluster)
		if err != nil {
			return nil, err
		}
		l.Apps = append(l.Apps, app)
	}
	if len(l.Apps) == 0 {
		return l, nil
	}
	if d.Scenario.Busy > 0 {
		return nil, d.Scenario.PlaceOf("busy").Errorf("the scenario already has the cluster's load; leave out --busy")
	}
	var size, held cluster.MB
	for _, node := range d.Nodes {
		size += node.Size.Memory
	}
	for _, app := range l.Apps {
		held += app.Memory()
	}
	Assume(d, fmt.Sprintf("The cluster starts with %s holding %s of its memory",
		doc.Plural(len(l.Apps), "other application"), doc.Percent(float64(held)/float64(max(1, size)))))
	return l, snapshot.Check(l.Apps, d.Nodes, d.Settings, d.Extras)
}

// Assume completes the sentence that opens the output with when the residents' containers end.
func Assume(d *load.Draft, opening string) {
	d.Assumption = opening + "; those containers are assumed never to end (--turnover 5m lets them)."
	if mean := settings.LoadTurnover.Get(d.Settings); mean > 0 {
		d.Assumption = fmt.Sprintf("%s; each of those containers is assumed to end after %s on average, and to be asked for again.", opening, scenario.Duration(mean))
	}
}

// Load implements [load.Load].
type Load struct {
	Apps         []snapshot.App
	FromSnapshot bool
	// Followed is the ID of the one that is measured, if any. Its full allocation is what it holds and has asked for.
	Followed string
}

func (l Load) Traits() load.Traits { return load.Traits{Resident: len(l.Apps) > 0} }

func (l Load) Start(on *load.Cluster, seed uint64) (work load.Work, err error) {
	if l.FromSnapshot {
		work.Largest = cluster.Unlimited()
	}
	for i, app := range l.Apps {
		spec := Spec{Submission: app.Submission(), Pending: app.Pending, Turnover: settings.LoadTurnover.Get(on.Settings)}
		if app.ID == l.Followed {
			spec.Background, spec.Requested, spec.Turnover = false, spec.Wanted(), 0
		}
		work.Apps = append(work.Apps, New(spec, seed+uint64(i)))
	}
	return work, nil
}

// Follow implements [load.Follower].
func (l Load) Follow(id string) load.Load {
	if l.Followed = id; !slices.ContainsFunc(l.Apps, func(app snapshot.App) bool { return app.ID == id }) {
		return nil
	}
	return l
}
