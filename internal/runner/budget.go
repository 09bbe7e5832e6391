package runner

import "allocbench/internal/record"

// Trials that go on until they decide something are limited by simulated work, not by time, so that a seed
// gives the same result on any machine.
const (
	// Budget is the work that one cell may take, in containers granted.
	Budget = 200_000
	// Looks is the most times that a cell's trials are examined. Each look may err, so each gets its part of
	// the accepted chance.
	Looks = 5
	// FirstLook is how many trials come before the first.
	FirstLook = 4

	// Setting up a trial and its nodes counts as this many containers.
	trialWork, nodeWork = 500, 4
)

// NextLook returns how many trials the cell should have at the next look: twice those done, as far as the
// budget allows. If that is no more than are done, the budget is spent.
func (c *Cell) NextLook(done []record.Trial) int {
	var work int64
	for i := range done {
		work += done[i].Work.Grants + trialWork + nodeWork*int64(len(c.Nodes))
	}
	affordable := int(Budget * int64(len(done)) / max(1, work))
	return max(len(done), min(max(FirstLook, 2*len(done)), affordable, FirstLook<<(Looks-1)))
}
