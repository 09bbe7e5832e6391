package conform

import (
	"slices"

	"allocbench/allocator/cluster"
)

// load is the state of a workload while it is generated.
type load struct {
	*generator
	managed  int // the percentage of masters that are
	locality bool
	apps     []*loadApp
	present  []int // nodes
	joined   int
}

type loadApp struct {
	name  string
	label string
	asks  []Step
}

func (g *generator) workload() {
	l := &load{generator: g, managed: Pick(g.Dice, 0, 0, 0, 0, 0, 50, 100, 100, 100), locality: g.Chance(55), joined: len(g.Nodes)}
	for number := range g.Nodes {
		l.present = append(l.present, number+1)
	}
	if g.fragmented {
		l.fragment()
	}
	for range g.Between(3, 6) {
		l.arrive()
	}
	for range g.Between(3, 5) {
		l.add(Step{Op: Rounds, Count: g.Between(1, 4)})
		for range g.Between(1, 3) {
			l.event()
		}
	}
	l.add(Step{Op: Rounds, Count: g.Between(3, 5)})
}

func (l *load) add(step Step) { l.Steps = append(l.Steps, step) }

func (l *load) arrive() {
	app := l.submit()
	for range Pick(l.Dice, 1, 1, 1, 2, 3) {
		l.ask(app)
	}
}

func (l *load) submit() *loadApp {
	app := &loadApp{name: string(rune('A' + len(l.apps)))}
	queue := Pick(l.Dice, l.leaves...)
	step := Step{Op: Submit, App: app.name, User: Pick(l.Dice, users...), Queue: queue.name}
	if l.Chance(50) {
		step.Priority = int32(l.Between(1, 4))
	}
	if l.Chance(l.managed) {
		step.Size = Size{MB: Pick[cluster.MB](l.Dice, 512, 1024, 1024, 2048, 3000), VCores: 1}
	}
	if queue.labelled && l.Chance(60) {
		if app.label = label; l.Chance(40) {
			step.Label = label
		}
	}
	l.apps = append(l.apps, app)
	l.add(step)
	return app
}

func (l *load) ask(app *loadApp) {
	step := Step{
		Priority: int32(l.Between(1, 3)), Count: Pick(l.Dice, 1, 1, 2, 3, 5, 8, 12, 20, 30),
		Size: Size{
			MB:     Pick[cluster.MB](l.Dice, 600, 1024, 1024, 1024, 1500, 2048, 2048, 3072, 4096, 5000, 7000),
			VCores: Pick[int64](l.Dice, 1, 1, 1, 2, 3, 4),
		},
	}
	if l.gpus && l.Chance(60) {
		step.GPUs = Pick[int64](l.Dice, 1, 1, 2)
	}
	if l.Chance(75) {
		step.Label = app.label
	}
	if l.locality && l.Chance(60) {
		step.Prefer = slices.Compact([]int{l.Between(1, l.joined), l.Between(1, l.joined)})
		step.Strict = l.Chance(25)
	}
	l.askFor(app, step)
}

func (l *load) askFor(app *loadApp, step Step) {
	step.Op, step.App, step.RequestID = Ask, app.name, int64(len(app.asks))
	app.asks = append(app.asks, step)
	l.add(step)
}

// fragment has an application take over half of every node, and another wait for a container that
// then fits on none.
func (l *load) fragment() {
	size := Size{MB: Pick[cluster.MB](l.Dice, 4500, 5000), VCores: 1}
	for _, count := range []int{len(l.Nodes), l.Between(1, 2)} {
		l.askFor(l.submit(), Step{Priority: 1, Count: count, Size: size})
		l.add(Step{Op: Rounds, Count: l.Between(3, 4)})
	}
}

func (l *load) event() {
	app := Pick(l.Dice, l.apps...)
	switch op := Pick(l.Dice, Submit, Submit, Submit, Submit, Ask, Ask, Ask, Complete, Complete, Complete, Release, Release, Release,
		KillContainer, KillContainer, Finish, KillMaster, Kill, LoseNode, AddNode); op {
	case Submit:
		l.arrive()
	case Ask:
		if l.Chance(50) {
			l.ask(app)
			break
		}
		again := Pick(l.Dice, app.asks...)
		again.Count = Pick(l.Dice, 0, 0, 1, 4, 10)
		l.add(again)
	case Complete, KillContainer, Release:
		l.add(Step{Op: op, App: app.name, Count: l.Between(1, 5), Newest: l.Chance(25)})
	case LoseNode:
		if len(l.present) > 1 {
			i := l.Between(1, len(l.present)-1)
			l.add(Step{Op: op, Node: l.present[i]})
			l.present = slices.Delete(l.present, i, i+1)
		}
	case AddNode:
		node := l.node()
		l.add(Step{Op: op, Size: node.Size, Rack: node.Rack})
		l.joined++
		l.present = append(l.present, l.joined)
	default:
		l.add(Step{Op: op, App: app.name})
	}
}
