package diff

import (
	"cmp"
	"slices"
	"strings"

	"allocbench/allocator/cluster"
	"allocbench/internal/scenario"
	"allocbench/internal/scheduler"
)

// Move is some submitters' applications going to another queue, or being refused, or no longer.
type Move struct {
	// Who is empty if it is everyone. Its zero value stands for all whom neither side singles out.
	Who []scheduler.Submitter
	// Named is the queue that they ask for. It is empty if they name none.
	Named string
	// A side that refuses them has no queue. AnyUser and AnyGroup stand for names in a path.
	Before, After string
	Refusal       *cluster.Refusal // the new side's, for the first of them
}

// The names of a user and a group that no rule singles out.
const (
	AnyUser  = "USER"
	AnyGroup = "GROUP"
)

// mostPlacements bounds submitters times queues.
const mostPlacements = 200_000

// findMoves has everyone whom either side singles out, and one other, submit to each of the old leaves and to none.
func (d *Diff) findMoves() error {
	before, err := d.Old.reviewer().Placement(d.Old.Values, d.Old.Extras)
	if err != nil {
		return err
	}
	after, err := d.New.reviewer().Placement(d.New.Values, d.New.Extras)
	if err != nil {
		return err
	}
	everyone := scenario.Distinct(slices.Concat([]scheduler.Submitter{{}}, before.Named, after.Named))
	slices.SortFunc(everyone, func(a, b scheduler.Submitter) int {
		return cmp.Or(cmp.Compare(a.Application, b.Application), cmp.Compare(a.Group, b.Group), cmp.Compare(a.User, b.User))
	})
	// People name a leaf by its last part, or else by its path.
	spellings, declared := [][]string{{""}}, map[string]bool{}
	for _, q := range d.Queues {
		declared[q.Path] = true
	}
	for _, q := range d.Old.View.Queues {
		if q.Leaf && q.Partition == "" {
			spellings = append(spellings, []string{q.Path[strings.LastIndexByte(q.Path, '.')+1:], q.Path})
		}
	}
	checked := min(len(everyone), max(1, mostPlacements/len(spellings)))
	everyone, d.Unchecked = everyone[:checked], len(everyone)-checked
	index := map[[3]string]int{}
	for _, who := range everyone {
		as := scheduler.Submitter{User: cmp.Or(who.User, AnyUser), Group: cmp.Or(who.Group, AnyGroup), Application: who.Application}
		placeBefore, placeAfter := before.For(as), after.For(as)
		for _, names := range spellings {
			move, moved := firstMove(names, placeBefore, placeAfter)
			if !moved {
				continue
			}
			// A queue that is created for each user makes one move for all of them.
			for _, path := range []*string{&move.Before, &move.After} {
				if parent, own := strings.CutSuffix(*path, "."+as.User); own && !declared[*path] {
					*path = parent + "." + AnyUser
				}
			}
			key := [3]string{move.Named, move.Before, move.After}
			if _, seen := index[key]; !seen {
				index[key], d.Moves = len(d.Moves), append(d.Moves, move)
			}
			d.Moves[index[key]].Who = append(d.Moves[index[key]].Who, who)
		}
	}
	for i := range d.Moves {
		if len(d.Moves[i].Who) == len(everyone) {
			d.Moves[i].Who = nil
		}
	}
	slices.SortStableFunc(d.Moves, func(a, b Move) int { return cmp.Compare(min(len(a.After), 1), min(len(b.After), 1)) })
	return nil
}

// firstMove tries the spellings of one queue. Naming it as "default" is naming none, which is tried anyway.
func firstMove(names []string, before, after func(string) (string, *cluster.Refusal)) (m Move, moved bool) {
	for _, m.Named = range names {
		if m.Named == "default" {
			continue
		}
		m.Before, _ = before(m.Named)
		// A short name that did not reach the leaf is one that nobody uses.
		if len(names) > 1 && m.Named == names[0] && m.Before != names[1] {
			continue
		}
		if m.After, m.Refusal = after(m.Named); m.Before != m.After {
			return m, true
		}
	}
	return m, false
}
