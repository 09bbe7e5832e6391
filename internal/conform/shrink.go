package conform

import (
	"maps"
	"slices"
)

// shrinkPlays is how often a shrink may play a case on the real ResourceManager.
const shrinkPlays = 150

// shrinker looks for a smaller case on which the model and Hadoop still differ.
type shrinker struct {
	best     Transcript
	mismatch *Mismatch
	record   func(Case) (Transcript, error)
	plays    int
	err      error
}

func shrink(t Transcript, mismatch *Mismatch, record func(Case) (Transcript, error)) (Transcript, *Mismatch, error) {
	s := &shrinker{best: t, mismatch: mismatch, record: record}
	for size := ""; size != compactJSON(s.best.Case) && s.err == nil; {
		size = compactJSON(s.best.Case)
		s.try(func(c *Case) { c.Steps = upToRound(c.Steps, s.mismatch.Round) })
		for _, app := range slices.Sorted(maps.Keys(s.best.Final)) {
			s.try(func(c *Case) { c.Steps = slices.DeleteFunc(c.Steps, func(step Step) bool { return step.App == app }) })
		}
		for i := len(s.best.Steps) - 1; i >= 0; i-- {
			s.try(func(c *Case) { c.Steps = slices.Delete(c.Steps, i, i+1) })
		}
		for s.try(func(c *Case) { c.Nodes = c.Nodes[:len(c.Nodes)-1] }) {
		}
		for _, key := range slices.Sorted(maps.Keys(s.best.Config)) {
			s.try(func(c *Case) { delete(c.Config, key) })
		}
	}
	return s.best, s.mismatch, s.err
}

// try keeps a change if the case is still sound, needs no other process and still mismatches.
func (s *shrinker) try(change func(*Case)) bool {
	c := s.best.Clone()
	change(&c)
	if s.err != nil || s.plays == shrinkPlays || compactJSON(c) == compactJSON(s.best.Case) || c.check() != nil || c.process() != s.best.process() {
		return false
	}
	model, err := c.OnModel()
	if err != nil {
		return false
	}
	s.plays++
	var t Transcript
	if t, s.err = s.record(c); s.err != nil {
		return false
	}
	family, _ := c.family()
	mismatch := family.Compare(t.Outcome, model)
	if mismatch != nil {
		s.best, s.mismatch = t, mismatch
	}
	return mismatch != nil
}

// upToRound cuts off the steps after a round. Round 0 keeps them all.
func upToRound(steps []Step, round int) []Step {
	for i := 0; round > 0 && i < len(steps); i++ {
		if steps[i].Op != Rounds {
			continue
		}
		steps[i].Count = min(steps[i].Count, round)
		if round -= steps[i].Count; round == 0 {
			return steps[:i+1]
		}
	}
	return steps
}
