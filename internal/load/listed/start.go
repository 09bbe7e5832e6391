package listed

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/driver"
	"allocbench/internal/input"
	"allocbench/internal/load"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

func (l Load) Traits() load.Traits { return load.Traits{} }

func (l Load) Start(on *load.Cluster, seed uint64) (work load.Work, err error) {
	random := rand.New(rand.NewPCG(seed, uint64(l.Len())))
	var containers int
	var lastSubmission time.Duration
	for i := range l.Groups {
		g := &l.Groups[i]
		resolved, shape, err := l.resolve(g, on)
		if err != nil {
			return work, err
		}
		if err := cmp.Or(l.checkFit(on, shape.Describe(), shape.Size, g.PlaceOf("memory", "vcores", "resources")),
			l.checkFit(on, "a master", shape.Master, g.PlaceOf("master"))); err != nil {
			return work, err
		}
		if containers += shape.Most * len(g.Specs); containers > MaxContainers {
			return work, g.PlaceOf("containers", "count").Errorf("the applications ask for more than the limit of %d containers in all", MaxContainers)
		}
		work.Largest = work.Largest.Max(shape.Size).Max(shape.Master)
		work.Seconds += float64(len(g.Specs)) * g.workSeconds()
		for _, spec := range g.Specs {
			spec.Requested = resolved.Spec.Requested
			app, err := shape.New(spec, random)
			if err != nil {
				return work, err
			}
			work.Apps, lastSubmission = append(work.Apps, app), max(lastSubmission, spec.At)
		}
	}
	work.Seconds += lastSubmission.Seconds() + float64(containers)*settings.HeartbeatInterval.Get(on.Settings).Seconds()
	return work, nil
}

func (l Load) resolve(g *Group, on *load.Cluster) (group driver.Group, shape driver.Shape, err error) {
	group = driver.Group{App: g.App, Spec: g.Specs[0], Nodes: on.Nodes, Extras: on.Extras, Warmup: on.Warmup}
	group.Spec.Requested = *cmp.Or(g.Containers, &l.Containers)
	if group.Settings, err = g.values(on.Settings); err == nil {
		shape, err = g.driver().Resolve(group)
	}
	return group, shape, err
}

// workSeconds is the longest that one application can work, even with one task at a time.
func (g *Group) workSeconds() (seconds float64) {
	if sleep := g.Specs[0].Sleep; sleep < workloads.Never {
		seconds = sleep.Seconds()
	}
	for _, job := range g.Jobs {
		seconds += time.Duration(job.At).Seconds() + float64(job.Tasks)*time.Duration(job.TaskTime).Seconds()
	}
	return seconds + g.Specs[0].MasterStart.Seconds()
}

// checkFit refuses a container that no node could hold.
func (l Load) checkFit(on *load.Cluster, what string, size cluster.Resources, at input.Place) error {
	nodes := on.AllNodes()
	if slices.ContainsFunc(nodes, func(node cluster.NodeSpec) bool { return size.FitsIn(node.Size) }) {
		return nil
	}
	largest := slices.MaxFunc(nodes, func(a, b cluster.NodeSpec) int { return cmp.Compare(a.Size.Memory, b.Size.Memory) })
	return cmp.Or(at, l.nodesAt).Errorf("%s of %s fits on no node (the largest has %s); ask for less, or make the nodes larger",
		what, on.Extras.Describe(size), on.Extras.Describe(largest.Size))
}
