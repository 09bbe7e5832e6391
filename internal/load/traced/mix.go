package traced

import (
	"cmp"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/driver"
	"allocbench/internal/load"
	"allocbench/internal/scenario"
	"allocbench/internal/trace"
)

// generate sets up a generated trace, which depends on the size of the cluster.
func generate(d *load.Draft, described *scenario.Mix) (load.Load, error) {
	mix, err := mixOf(d, described)
	if err != nil {
		return nil, err
	}
	first, err := trace.NewGenerator(mix, load.TrialSeed(d.Scenario.Seed, 0))
	if err != nil {
		return nil, described.PlaceOf().Errorf("%w", err)
	}
	return traced{Mix: mix, Seconds: describe(d, "generated", first.Summary)}, nil
}

var defaultSizes = []scenario.MixSize{
	{Memory: 1 << 10, Weight: 2}, {Memory: 2 << 10, Weight: 3}, {Memory: 4 << 10, VCores: 2, Weight: 3}, {Memory: 8 << 10, VCores: 4, Weight: 2},
}

// mixOf fills in the defaults, and what the generator needs to know of the cluster.
func mixOf(d *load.Draft, m *scenario.Mix) (trace.Mix, error) {
	mix := trace.Mix{
		Span: cmp.Or(time.Duration(m.Span), time.Hour), Load: cmp.Or(float64(m.Load), 0.8), Swing: float64(m.Swing),
		Users: cmp.Or(m.Users, 5), MasterStart: time.Duration(m.Master.Start),
		Master: driver.Container(cluster.Resources{Memory: cluster.MB(m.Master.Memory), VCores: m.Master.VCores}),
		Tasks:  cmp.Or(m.Containers, min(10, cmp.Or(m.MaxContainers, 10))), TaskTime: cmp.Or(time.Duration(m.TaskTime), time.Minute),
	}
	mix.MaxTasks = cmp.Or(m.MaxContainers, min(200*mix.Tasks, trace.MaxTasks/2))
	var total, largest cluster.Resources
	for _, node := range d.Nodes {
		if node.Label == "" {
			total, largest = total.Add(node.Size), largest.Max(node.Size)
		}
	}
	mix.Memory = total.Memory
	sizes := m.Sizes
	if len(sizes) == 0 {
		sizes = defaultSizes
	}
	for _, s := range sizes {
		size, err := d.Extras.Resources(cluster.MB(s.Memory), s.VCores, s.Resources)
		if err != nil {
			return mix, m.PlaceOf("sizes").Errorf("%w", err)
		}
		if size = driver.Container(size); size.Memory > largest.Memory {
			return mix, m.PlaceOf("sizes").Errorf("a container of %s fits on no node without a label; list smaller ones under sizes", scenario.Memory(size.Memory))
		}
		mix.Sizes = append(mix.Sizes, trace.Share[cluster.Resources]{Value: size, Weight: float64(max(1, s.Weight))})
	}
	var err error
	mix.Queues, err = mixQueues(d, m, total)
	return mix, err
}
