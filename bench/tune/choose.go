package tune

import (
	"cmp"
	"context"
	"slices"

	"allocbench/internal/record"
)

// undo returns p with one dimension back at its present value.
func (t *Tuner) undo(p point, dimension int) point {
	return t.space.move(p, dimension, t.space[dimension].present)
}

func (t *Tuner) allowed(p point) bool { return slices.Contains(t.allocators, t.space.allocator(p)) }

// trim returns the fewest changes that achieve the gain at the knee: of everything tried, and of the
// knee with its changes undone one by one, the simplest point that the knee is not worth leaving for.
func (t *Tuner) trim(ctx context.Context) (point, error) {
	knee := t.ranked()[0]
	for simplest := knee; ; {
		for _, dimension := range t.space.changed(simplest.at) {
			if _, err := t.read(ctx, t.undo(simplest.at, dimension)); err != nil {
				return nil, err
			}
		}
		before := simplest
		for _, r := range t.ranked() {
			// Fewer changes are no excuse for a much higher cost.
			asGood := !t.objective.worthwhile(r, knee) && (r.cost() <= knee.cost()+0.25 || len(t.space.changed(r.at)) == 0)
			if asGood && t.allowed(r.at) && len(t.space.changed(r.at)) < len(t.space.changed(simplest.at)) {
				simplest = r
			}
		}
		if simplest == before {
			return simplest.at, nil
		}
	}
}

// race picks the winner where readings are noisy. It runs the search's best points again, with their
// trials interleaved, and takes the simplest that is not clearly slower than the best.
func (t *Tuner) race(ctx context.Context) (point, error) {
	const finalists = 3
	ranked := t.ranked()
	points := []point{t.space.present()}
	for _, r := range ranked[:min(finalists, len(ranked))] {
		points = append(points, r.at)
	}
	for _, dimension := range t.space.changed(ranked[0].at) {
		points = append(points, t.undo(ranked[0].at, dimension))
	}
	field, err := t.remeasure(ctx, racing, points)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(field, func(a, b measured) int { return cmp.Compare(t.score(a.reading, 1), t.score(b.reading, 1)) })
	winner := field[0]
	for _, m := range field[1:] {
		if !t.beats(field[0], m) && len(t.space.changed(m.at)) < len(t.space.changed(winner.at)) {
			winner = m
		}
	}
	return winner.at, nil
}

// measured is a reading with the trials behind it.
type measured struct {
	*reading
	record *record.Cell
}

// remeasure runs each distinct point at a later stage. With an error it returns what finished.
func (t *Tuner) remeasure(ctx context.Context, stage stage, points []point) ([]measured, error) {
	var distinct []point
	for _, p := range points {
		r, known := t.readings[p.key()]
		refused := known && r == nil
		if !refused && !slices.ContainsFunc(distinct, func(q point) bool { return slices.Equal(p, q) }) {
			distinct = append(distinct, p)
		}
	}
	records, err := t.measure(ctx, stage, distinct...)
	all := make([]measured, len(records))
	for i := range records {
		all[i] = measured{t.objective.read(distinct[i], &records[i]), &records[i]}
	}
	return all, err
}

// beats reports whether a is worth changing to from b, by more than chance.
func (t *Tuner) beats(a, b measured) bool {
	if !t.objective.worthwhile(b.reading, a.reading) {
		return false
	}
	ratio, comparable := record.RatioOf(t.objective.measure(), b.record, a.record)
	_, _, hasInterval := ratio.Interval(alpha)
	return !comparable || !hasInterval || ratio.Differs(alpha) || t.objective.excess(b.reading) > 0 || a.missing < b.missing
}

const alpha = 0.05

// advice is the outcome of a search, measured on fresh seeds.
type advice struct {
	present, recommended measured
	// switched is the present settings under the other allocator, if that was allowed.
	switched *measured
	// unproven is a winner whose gain held on fresh seeds, but could still be chance.
	unproven *measured
	// all also holds the recommended settings with each change undone.
	all      []measured
	verified []measured // present and recommended, on Hadoop
}

func (a *advice) find(p point) *measured {
	for i := range a.all {
		if slices.Equal(a.all[i].at, p) {
			return &a.all[i]
		}
	}
	return nil
}

// confirm measures the winner on fresh seeds, and falls back on the present settings if its gain is gone.
func (t *Tuner) confirm(ctx context.Context, winner point) (*advice, error) {
	present := t.space.present()
	points := []point{present, winner}
	for _, dimension := range t.space.changed(winner) {
		points = append(points, t.undo(winner, dimension))
	}
	switched := t.space.move(present, allocatorDimension, 1-present[allocatorDimension])
	if t.allowed(switched) {
		points = append(points, switched)
	}
	all, err := t.remeasure(ctx, confirming, points)
	if err != nil {
		return nil, err
	}
	a := &advice{all: all, present: all[0], recommended: all[0]}
	if found := *a.find(winner); !t.allowed(present) || t.beats(found, a.present) {
		a.recommended = found
	} else if t.objective.worthwhile(a.present.reading, found.reading) {
		a.unproven = &found
	}
	if t.allowed(switched) {
		a.switched = a.find(switched)
	}
	return a, nil
}

// verify measures the advice on Hadoop. With an error it keeps the settings that have trials.
func (t *Tuner) verify(ctx context.Context, a *advice) error {
	verified, err := t.remeasure(ctx, verifying, []point{a.present.at, a.recommended.at})
	a.verified = slices.DeleteFunc(verified, func(m measured) bool { return len(m.record.Trials) == 0 })
	return err
}
