// Package busy is a made-up load that fills a share of the cluster with other people's applications.
package busy

import (
	"fmt"

	"allocbench/internal/doc"
	"allocbench/internal/load"
	"allocbench/internal/load/resident"
	"allocbench/internal/scenario"
	"allocbench/internal/snapshot"
)

type source scenario.Share

// Open returns nil unless the scenario is busy.
func Open(s *scenario.Scenario) (load.Source, error) {
	if s.Busy == 0 {
		return nil, nil
	}
	return source(s.Busy), nil
}

func (source) Complete(*load.Draft) error { return nil }

func (share source) Load(d *load.Draft) (load.Load, error) {
	limits, err := snapshot.LimitsOf(d.Settings, d.Extras)
	if err != nil {
		return nil, err
	}
	l := busy{float64(share), snapshot.NewBusy(float64(share), d.Nodes, limits)}
	apps, held := l.Apps(0)
	resident.Assume(d, fmt.Sprintf("Made-up applications hold %s of the cluster's memory, spread over its queues and nodes", doc.Percent(held)))
	if held < float64(share)-0.05 {
		d.Notef("The queues' limits, or the size of a container, keep that load below the %s asked for.", d.Scenario.Busy)
	}
	return l, snapshot.Check(apps, d.Nodes, d.Settings, d.Extras)
}

type busy struct {
	Share float64
	*snapshot.Busy
}

func (busy) Traits() load.Traits { return load.Traits{Resident: true} }

func (b busy) Start(on *load.Cluster, seed uint64) (load.Work, error) {
	apps, _ := b.Apps(seed)
	return resident.Load{Apps: apps}.Start(on, seed)
}
