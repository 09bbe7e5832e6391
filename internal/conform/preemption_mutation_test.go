//go:build mutation

package conform

import (
	"testing"

	"allocbench/internal/mutant"
)

// TestTranscriptsCatchEachPreemptionMutant breaks one rule of the Capacity Scheduler's preemption at a time.
func TestTranscriptsCatchEachPreemptionMutant(t *testing.T) {
	const capacity, preempt = "../policy/capacity", "../policy/capacity/preempt"
	mutant.Kill(t, []mutant.Mutant{
		{Name: "preemption-dead-zone", Dir: preempt, Old: "1+r.DeadZone", New: "1"},
		{Name: "preemption-natural-termination", Dir: preempt, Old: "leaf.excess, r.NaturalTermination,", New: "leaf.excess, 1,"},
		{Name: "preemption-masters-last", Dir: preempt, Old: "case c.Ask.Master:", New: "case false:"},
		{Name: "preemption-queue-priorities", Dir: preempt, Old: "a.Priority != b.Priority &&", New: "false &&"},
		{Name: "preemption-user-limit", Dir: capacity, Old: "room.pending = pv.userLimit(pv.tree.App(app))", New: "room.pending = pv.Total"},
		{Name: "preemption-unmanaged-charge", Dir: preempt, Old: "app.Master.IsZero() || !app.Used", New: "!app.Master.IsZero() && !app.Used"},
		{Name: "preemption-down-to-limit", Dir: preempt, Old: "r.Compare(after, c.User.Limit) <= 0", New: "false"},
	}, "-ldflags=-s -w", "-run", "TestModelMatchesTranscripts")
}
