package conform

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/sim"
	"allocbench/workloads"
)

// stage plays the nodes and masters of a case, and notes what they see. It is the [sim.Listener].
type stage struct {
	Case
	family  *Family
	side    Side
	outcome Outcome

	nodes   []*stageNode
	apps    []*stageApp // by ID
	byName  map[string]*stageApp
	round   int
	beating cluster.NodeID
}

type stageNode struct {
	report sim.NodeReport // for its next heartbeat
	gone   bool
}

type stageApp struct {
	id           cluster.AppID
	name         string
	ready, ended bool
	master       *workloads.Container
	running      []workloads.Container // oldest first
	unsent       []workloads.Ask
	outstanding  map[cluster.AskKey]int
	final        Holding
}

func play(c Case, side Side) (Outcome, error) {
	family, err := c.family()
	if err != nil {
		return Outcome{}, err
	}
	s := &stage{Case: c, family: family, side: side, byName: map[string]*stageApp{}}
	s.outcome = Outcome{Grants: []Grant{}, Reservations: []Claim{}, Unreserved: []Claim{}, Final: map[string]Holding{}}
	side.Attach(s)
	for _, node := range c.Nodes {
		if err := s.addNode(node); err != nil {
			return Outcome{}, err
		}
	}
	for i, step := range c.Steps {
		if err := s.step(step); err != nil {
			return Outcome{}, fmt.Errorf("case %s, step %d: %w", c.Name, i+1, err)
		}
	}
	err = s.conclude()
	return s.outcome, err
}

func (s *stage) step(step Step) (err error) {
	switch app := s.byName[step.App]; {
	case step.Op == Rounds:
		return s.rounds(step.Count)
	case step.Op == Drain:
		return s.drain()
	case step.Op == Wait:
		err = s.side.Wait(time.Duration(step.Millis) * time.Millisecond)
	case step.Op == AddNode:
		err = s.addNode(step.node())
	case step.Op == LoseNode:
		err = s.loseNode(cluster.NodeID(step.Node - 1))
	case step.Op == Submit:
		err = s.submit(step)
	case !app.ended:
		err = s.act(app, step)
	}
	if err != nil {
		return err
	}
	return s.settle()
}

func (s *stage) settle() error {
	if s.family.Settle == nil {
		return nil
	}
	return s.family.Settle(s.side)
}

func (s *stage) addNode(node Node) error {
	s.nodes = append(s.nodes, &stageNode{})
	return s.side.AddNode(s.side.Now(), cluster.NodeID(len(s.nodes)-1), node.spec())
}

func (s *stage) loseNode(id cluster.NodeID) error {
	s.nodes[id].gone = true
	for _, app := range s.apps {
		app.running = slices.DeleteFunc(app.running, func(c workloads.Container) bool { return c.Node == id })
	}
	return s.side.RemoveNode(s.side.Now(), id)
}

func (s *stage) submit(step Step) error {
	app := &stageApp{id: cluster.AppID(len(s.apps)), name: step.App, outstanding: map[cluster.AskKey]int{}}
	s.apps, s.byName[app.name] = append(s.apps, app), app
	return s.side.Submit(s.side.Now(), app.id, &workloads.Submission{
		Name: step.App, User: step.User, Groups: s.Groups[step.User], Queue: step.Queue,
		Priority: step.Priority, Label: step.Label, Master: step.resources(),
	})
}

// act does a step that concerns one application.
func (s *stage) act(app *stageApp, step Step) error {
	switch {
	case step.Op == Kill, step.Op == Finish && !app.ready:
		app.end()
		return s.side.Kill(s.side.Now(), app.id)
	case step.Op == Finish:
		s.endMaster(app, workloads.Completed)
		app.end()
		return s.side.Finish(s.side.Now(), app.id)
	case step.Op == KillMaster:
		s.endMaster(app, workloads.Lost)
	case step.Op == Ask:
		ask := workloads.Ask{
			Priority: step.Priority, RequestID: step.RequestID, Size: step.resources(), Count: step.Count, Label: step.Label, Strict: step.Strict,
		}
		for _, number := range step.Prefer {
			ask.Prefer = append(ask.Prefer, cluster.NodeID(number-1))
		}
		app.unsent = append(app.unsent, ask)
		return s.allocate(app, nil)
	case step.Op == Release:
		var ids []cluster.ContainerID
		for _, c := range app.take(step) {
			ids = append(ids, c.ID)
			s.neverStart(c)
		}
		return s.allocate(app, ids)
	default:
		cause := workloads.Completed
		if step.Op == KillContainer {
			cause = workloads.Lost
		}
		for _, c := range app.take(step) {
			s.exit(c.Node, c.ID, cause)
		}
	}
	return nil
}

// take removes the containers that a step names from those that run.
func (a *stageApp) take(step Step) []workloads.Container {
	from, count := 0, min(step.Count, len(a.running))
	if step.Newest {
		from = len(a.running) - count
	}
	taken := slices.Clone(a.running[from : from+count])
	a.running = slices.Delete(a.running, from, from+count)
	return taken
}

func (a *stageApp) pending() (count int) {
	for _, outstanding := range a.outstanding {
		count += outstanding
	}
	return count
}

func (a *stageApp) end() { a.ended, a.master, a.running, a.outstanding = true, nil, nil, nil }

func (s *stage) endMaster(app *stageApp, cause workloads.EndCause) {
	if app.master != nil {
		s.exit(app.master.Node, app.master.ID, cause)
		app.master = nil
	}
}

// neverStart keeps a node from reporting a container that it has not reported yet.
func (s *stage) neverStart(c workloads.Container) {
	report := &s.nodes[c.Node].report
	report.Started = slices.DeleteFunc(report.Started, func(id cluster.ContainerID) bool { return id == c.ID })
}

func (s *stage) exit(node cluster.NodeID, id cluster.ContainerID, cause workloads.EndCause) {
	report := &s.nodes[node].report
	report.Ended = append(report.Ended, workloads.Ending{ID: id, Cause: cause})
}

// allocate is a master's call, if it is running.
func (s *stage) allocate(app *stageApp, release []cluster.ContainerID) error {
	if !app.ready || app.ended {
		return nil
	}
	asks := app.unsent
	app.unsent = nil
	var reply workloads.Reply
	err := s.side.Allocate(s.side.Now(), app.id, asks, release, &reply)
	if why, refused := errors.AsType[*sim.Refusal](err); refused {
		s.Rejected(app.id, why)
		return s.side.Kill(s.side.Now(), app.id)
	}
	for _, ask := range asks {
		app.outstanding[cluster.AskKey{Priority: ask.Priority, RequestID: ask.RequestID}] = ask.Count
	}
	for _, c := range reply.Granted {
		app.outstanding[cluster.AskKey{Priority: c.Priority, RequestID: c.RequestID}]--
		app.running = append(app.running, c)
		s.launch(app, c)
	}
	for _, ending := range reply.Ended {
		app.running = slices.DeleteFunc(app.running, func(c workloads.Container) bool { return c.ID == ending.ID })
		if ending.Cause == workloads.Preempted {
			app.final.Killed++
		}
	}
	return err
}

func (s *stage) claim(app *stageApp, node cluster.NodeID) Claim {
	return Claim{Round: s.round, Heartbeat: int(s.beating) + 1, App: app.name, Node: int(node) + 1}
}

func (s *stage) launch(app *stageApp, c workloads.Container) {
	s.outcome.Grants = append(s.outcome.Grants, Grant{s.claim(app, c.Node), sizeOf(c.Size), c.Priority, c.RequestID})
	if report := &s.nodes[c.Node].report; !s.neverRunning {
		report.Started = append(report.Started, c.ID)
	}
}

func (s *stage) conclude() error {
	for _, app := range s.apps {
		if err := s.allocate(app, nil); err != nil {
			return err
		}
		holding := app.final
		holding.PerNode = make([]int, len(s.nodes))
		var held cluster.Resources
		for _, c := range app.running {
			holding.PerNode[c.Node]++
			held = held.Add(c.Size)
		}
		holding.Containers, holding.Size = len(app.running), sizeOf(held)
		if !app.ended {
			reserved, err := s.side.Reserved(app.id)
			if err != nil {
				return err
			}
			holding.ReservedMB = reserved.Memory
		}
		s.outcome.Final[app.name] = holding
		s.outcome.Pending += app.pending()
	}
	s.outcome.sort()
	return nil
}

// Post implements [sim.Listener]. Neither side calls it while it is stepped.
func (s *stage) Post(func(time.Duration) error) {
	panic("conform: a stepped ResourceManager acted by itself")
}

// Accepted implements [sim.Listener].
func (s *stage) Accepted(id cluster.AppID, queue string) { s.apps[id].final.Queue = queue }

// MasterReady implements [sim.Listener].
func (s *stage) MasterReady(id cluster.AppID, container *workloads.Container) {
	app := s.apps[id]
	if app.ready, app.master = true, container; container != nil {
		s.launch(app, *container)
	}
}

// Rejected implements [sim.Listener].
func (s *stage) Rejected(id cluster.AppID, why *sim.Refusal) {
	s.apps[id].final.Refused = why.Cause
	s.apps[id].end()
}
