package explain

import (
	"context"
	"fmt"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/reason"
	"allocbench/internal/record"
	"allocbench/internal/runner"
)

// suggestion is edits that were tried, and what came of them.
type suggestion struct {
	edits []reason.Edit
	after *subject
	cell  *runner.Cell
	// losers says which other applications end up with fewer containers.
	losers []string
	// strongest is the same remedy taken all the way, on which further changes build.
	strongest *suggestion
}

// advice is what was tried for one subject.
type advice struct {
	helps   []suggestion // the best first
	useless []suggestion
}

// adviser reruns one configuration with changes. It runs each set of them once.
type adviser struct {
	ctx    context.Context
	cell   *runner.Cell
	before *record.Cell
	reruns map[string]*record.Cell
}

func newAdviser(ctx context.Context, cell *runner.Cell, before *record.Cell) *adviser {
	return &adviser{ctx: ctx, cell: cell, before: before, reruns: map[string]*record.Cell{}}
}

// mostSteps bounds a chain of changes, each of which uncovers the next limit.
const mostSteps = 3

func (a *adviser) advise(s *subject) (advice, error) {
	var all advice
	from := suggestion{after: s, cell: a.cell}
	for step := range mostSteps {
		tried, err := a.tryAll(from)
		if err != nil {
			return all, err
		}
		for _, t := range tried {
			if t.after.better(from.after.outcome) {
				all.helps = append(all.helps, t)
			} else if step == 0 {
				all.useless = append(all.useless, t)
			}
		}
		// A change that gains nothing may still have removed one of two limits that bind at once.
		i := slices.IndexFunc(tried, func(t suggestion) bool {
			return t.after.better(from.after.outcome) || (from.after.lasting != nil && t.after.lasting != nil && !sameState(*t.after.lasting, *from.after.lasting))
		})
		if i < 0 || !worthGoingOn(s, tried[i].after) {
			break
		}
		if from = tried[i]; from.after.lasting != nil {
			from = *from.strongest
		}
	}
	all.helps = slices.DeleteFunc(all.helps, func(t suggestion) bool { return !t.after.better(s.outcome) })
	slices.SortStableFunc(all.helps, bestFirst)
	return all, nil
}

// worthGoingOn reports whether to look for a further change. One who was short of containers is
// answered once it has them all or the cluster has no more; one who was slow may get faster still.
func worthGoingOn(first, now *subject) bool {
	if first.met || now.lasting == nil {
		return first.met && !first.isQueue
	}
	return now.lasting.Cause != cluster.ClusterFull && now.lasting.Cause != cluster.NodeFit
}

func bestFirst(a, b suggestion) int {
	switch {
	case a.after.better(b.after.outcome):
		return -1
	case b.after.better(a.after.outcome):
		return 1
	}
	return len(a.edits) - len(b.edits)
}

// tryAll tries each remedy for what still holds a subject back, on top of the edits already made.
func (a *adviser) tryAll(from suggestion) (tried []suggestion, err error) {
	obstacles := from.after.obstacles()
	if from.after.isQueue {
		obstacles = obstacles[:min(len(obstacles), 1)] // each try replays the whole trace
	}
	for _, wait := range obstacles {
		for _, r := range account(from.cell, from.after, wait).Remedies {
			if from.after.isQueue && len(r) > 0 {
				r = r[len(r)-1:]
			}
			best, err := a.climb(from, r)
			if err != nil {
				return nil, err
			}
			if best != nil && !slices.ContainsFunc(tried, func(t suggestion) bool { return slices.Equal(t.edits, best.edits) }) {
				tried = append(tried, *best)
			}
		}
	}
	slices.SortStableFunc(tried, bestFirst)
	return tried, nil
}

// climb returns the mildest step of a remedy that no stronger one clearly beats, or nil if the
// scheduler would accept none.
func (a *adviser) climb(from suggestion, r reason.Remedy) (best *suggestion, err error) {
	for _, edits := range r {
		edits = slices.DeleteFunc(slices.Clone(edits), func(e reason.Edit) bool {
			return e.From == e.To || slices.ContainsFunc(from.edits, func(made reason.Edit) bool { return made.Key == e.Key })
		})
		if len(edits) == 0 {
			continue
		}
		next, err := a.try(from, edits)
		if err != nil {
			return nil, err
		}
		gained := best != nil && best.after.better(from.after.outcome)
		if next != nil && (!gained || next.after.better(best.after.outcome)) {
			best = next
		}
		if next != nil {
			best.strongest = next
		}
	}
	return best, nil
}

func (a *adviser) try(from suggestion, edits []reason.Edit) (*suggestion, error) {
	cell, err := apply(from.cell, from.after.name, edits)
	if err == nil {
		err = cell.Check()
	}
	if input.IsError(err) {
		return nil, nil // Hadoop would refuse it, or this release lacks it
	} else if err != nil {
		return nil, err
	}
	next := &suggestion{edits: slices.Concat(from.edits, edits), cell: cell}
	key := fmt.Sprint(next.edits)
	if slices.ContainsFunc(next.edits, func(e reason.Edit) bool { return e.Heap > 0 }) {
		key += from.after.name
	}
	if a.reruns[key] == nil {
		records, err := runner.RunCells(a.ctx, []*runner.Cell{cell}, runner.Options{})
		if err != nil {
			return nil, err
		}
		a.reruns[key] = &records[0]
	}
	next.after, next.losers = from.after.again(a.reruns[key]), losers(a.before, a.reruns[key], from.after.name)
	return next, nil
}

func losers(before, after *record.Cell, except string) (list []string) {
	was, _ := before.TypicalTrial()
	now, _ := after.TypicalTrial()
	for i := range was.Apps {
		if from, to := kept(&was.Apps[i]), kept(&now.Apps[i]); to < from && was.Apps[i].Name != except {
			list = append(list, fmt.Sprintf("%s falls from %d to %d", was.Apps[i].Name, from, to))
		}
	}
	return list[:min(len(list), 3)]
}
