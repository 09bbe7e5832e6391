//go:build mutation

package conform

import (
	"testing"

	"allocbench/internal/mutant"
)

// TestTranscriptsCatchEachPreemptionMutant breaks one rule of the Capacity Scheduler's preemption at a time.
func TestTranscriptsCatchEachPreemptionMutant(t *testing.T) {
	const picture, preempt = "../policy/capacity/preemption_picture.go", "../policy/capacity/preempt/"
	mutant.Kill(t, []mutant.Mutant{
		{Name: "preemption-dead-zone", File: preempt + "preempt.go", Old: "1+r.DeadZone", New: "1"},
		{Name: "preemption-natural-termination", File: preempt + "preempt.go", Old: "leaf.excess, r.NaturalTermination,", New: "leaf.excess, 1,"},
		{Name: "preemption-masters-last", File: preempt + "preempt.go", Old: "case c.Ask.Master:", New: "case false:"},
		{Name: "preemption-queue-priorities", File: preempt + "ideal.go", Old: "a.Priority != b.Priority &&", New: "false &&"},
		{Name: "preemption-user-limit", File: picture, Old: "room.pending = l.userLimit(l.tree.App(app))", New: "room.pending = l.Total"},
		{Name: "preemption-unmanaged-charge", File: preempt + "within.go", Old: "app.Master.IsZero() || !app.Used", New: "!app.Master.IsZero() && !app.Used"},
		{Name: "preemption-down-to-limit", File: preempt + "within.go", Old: "r.Compare(after, c.User.Limit) <= 0", New: "false"},
	}, "-ldflags=-s -w", "-run", "TestModelMatchesTranscripts")
}
