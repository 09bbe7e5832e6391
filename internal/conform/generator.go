package conform

import (
	"math/rand/v2"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/settings"
)

// generator builds a case from random choices. Their order fixes the cases of a seed.
type generator struct {
	*rand.Rand
	*Case
	version             settings.Version
	gpus, labels, racks bool
	fragmented          bool // the case opens with room on every node, but not enough on any
	leaves              []*leafQueue

	managed  int // the percentage of masters that are
	locality bool
	apps     []*loadApp
	present  []int // nodes
	joined   int
}

// chance is true in the given percentage of calls.
func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// between returns a number from low to high, both included.
func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// maybe gives a setting one of the values in a percentage of cases.
func (g *generator) maybe(percent int, key string, values ...any) {
	if g.chance(percent) {
		g.Set(key, pick(g, values...))
	}
}

func (g *generator) add(steps ...Step) { g.Steps = append(g.Steps, steps...) }

func (g *generator) cluster() {
	first := g.node()
	first.Size = sizeOf(first.resources().Max(largest.resources()))
	if !g.gpus {
		first.GPUs = 0
	}
	count, mixed := g.between(2, 6), g.chance(70)
	if g.fragmented {
		first.MB, count, mixed = largest.MB, g.between(5, 6), false
		g.Set(settings.UserLimitFactor.Name(), -1)
	}
	g.Nodes = slices.Repeat([]Node{first}, count)
	for i := 1; i < len(g.Nodes); i++ {
		node := g.node()
		if !mixed {
			node.Size = first.Size
		}
		if g.labels && (i == len(g.Nodes)-1 || g.chance(25)) {
			node.Label = label
		}
		g.Nodes[i] = node
	}
}

func (g *generator) node() Node {
	node := Node{Size: Size{MB: pick[cluster.MB](g, 4096, 6144, 8192, 10000, 12288, 16384, 24576), VCores: pick[int64](g, 4, 6, 8, 12, 16)}}
	if g.gpus {
		node.GPUs = pick[int64](g, 0, 2, 4)
	}
	if g.racks {
		node.Rack = pick(g, "/r1", "/r2", "/r3")
	}
	return node
}
