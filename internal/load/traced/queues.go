package traced

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/load"
	"allocbench/internal/scenario"
	"allocbench/internal/scheduler"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/trace"
)

// declareNamedQueues gives a queue to each name that the trace or a listed application uses, unless the user has.
func declareNamedQueues(d *load.Draft, names []string, at input.Place) error {
	named := scheduler.NamedQueues{Traced: names, Nodes: d.Nodes, Extras: d.Extras, At: at}
	for _, app := range d.Scenario.Apps {
		if named.Listed = append(named.Listed, app.Queue...); len(app.Queue) == 0 {
			named.Listed = append(named.Listed, "")
		}
	}
	notes, err := schedulers.Of(d.Settings).DeclareNamed(d.Settings, named)
	d.Notes = append(d.Notes, notes...)
	return err
}

// mixQueues returns the leaves that a generated load goes to, after declaring them if it gives their count.
func mixQueues(d *load.Draft, m *scenario.Mix, total cluster.Resources) (shares []trace.Share[string], err error) {
	s := schedulers.Of(d.Settings)
	if m.Queues > 0 {
		if s.Facts().QueuesKey.IsSet(d.Settings, "root") {
			return nil, m.PlaceOf("queues").Errorf("the settings have queues of their own; remove this count to load those")
		}
		if err := s.Declare(d.Settings, scheduler.NumberedTree(m.Queues), d.Nodes, m.PlaceOf("queues")); err != nil {
			return nil, err
		}
	}
	leaves, err := s.Leaves(d.Settings, d.Extras, total)
	for _, leaf := range leaves {
		shares = append(shares, trace.Share[string]{Value: leaf.Name, Weight: leaf.Weight})
	}
	return shares, err
}
