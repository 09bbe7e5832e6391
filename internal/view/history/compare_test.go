package history

import (
	"testing"

	"allocbench/internal/compare"
	"allocbench/internal/history"
)

// day has 40 applications in each queue, whose waits vary by a tenth around the given seconds. A negative
// wait is of applications that never started.
func day(waits map[string]float64) *history.Summary {
	s := &history.Summary{History: &history.History{}}
	for queue, wait := range waits {
		s.Queues = append(s.Queues, &history.QueueSummary{Name: queue, Apps: 40})
		for i := range 40 {
			app := &history.App{Queue: queue, Submitted: 1, NeverStarted: wait < 0}
			if app.Until = 1 + history.Time(max(wait, -wait)*float64(950+i*37%100)); wait > 0 {
				app.MasterGranted = app.Until
			}
			s.Outcomes = append(s.Outcomes, history.Outcome{App: app})
		}
	}
	return s
}

func TestCompare(t *testing.T) {
	before := day(map[string]float64{"faster": 60, "same": 2, "slower": 10, "stopped": 1, "gone": 5})
	c := Compare(before, day(map[string]float64{"faster": 20, "same": 2, "slower": 13, "stopped": -900}))
	want := map[string]compare.Verdict{"faster": compare.Better, "same": compare.Same, "slower": compare.Worse, "stopped": compare.Worse, "gone": compare.Unclear}
	for _, q := range c.Queues {
		if q.Verdict != want[q.Queue] {
			t.Errorf("%s is %s", q.Queue, q.Verdict)
		}
	}
	if c.Gate(0.1) == nil || Compare(before, before).Gate(0) != nil {
		t.Error("the gate should trip on the change, and only on that")
	}
}
