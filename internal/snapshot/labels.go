package snapshot

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"allocbench/internal/settings"
	"allocbench/internal/snapshot/reply"
)

// readLabels reads which labels are non-exclusive from the reply of get-node-labels.
func (s *Snapshot) readLabels(saved reply.Object) {
	s.shared, s.sharedIsKnown = nil, true
	for _, label := range saved.List("nodeLabelInfo") {
		if label.Text("exclusivity") == "false" {
			s.shared = append(s.shared, label.Text("name"))
		}
	}
}

// inferSharedLabels stands in for that reply. An application that names no label gets onto a labelled
// node only if the label is non-exclusive, or if its master asked for it, which would hardly be for just some tasks.
func (r *reading) inferSharedLabels(apps []*listed) {
	shared := map[string]bool{}
	for _, app := range apps {
		tasksIn := map[string]bool{}
		for _, held := range app.Holding {
			if !held.Master {
				tasksIn[r.Nodes[held.Node].Label] = true
			}
		}
		for _, ask := range app.Pending {
			tasksIn[ask.Label] = ask.Label == ""
		}
		for label, has := range tasksIn {
			if has && label != "" && tasksIn[""] && app.Label == "" {
				shared[label] = true
			}
		}
	}
	r.shared = slices.Sorted(maps.Keys(shared))
}

func (s *Snapshot) fillSharedLabels(f *settings.Filler) {
	key := settings.NonExclusiveLabels
	if key.IsSet(f.Values) || len(s.shared) == 0 && !s.sharedIsKnown {
		return
	}
	labels := strings.Join(s.shared, ",")
	// An empty list is set too, since it says that all are exclusive.
	f.Err = cmp.Or(f.Err, f.Values.Set(key.Name(), labels, f.At))
	if !s.sharedIsKnown {
		s.Notes = append(s.Notes, "These labels are taken to be non-exclusive, since applications that name none run there: "+labels+
			". Save ws/v1/cluster/get-node-labels as labels.json to settle it.")
	}
}
