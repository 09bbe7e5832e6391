//go:build mutation

package conform

import (
	"testing"

	"allocbench/internal/mutant"
)

// TestEachFairRuleIsHeld breaks one rule of the Fair Scheduler at a time, and expects the stored
// transcripts to notice.
func TestEachFairRuleIsHeld(t *testing.T) {
	mutants := []mutant.Mutant{{Name: "one grant per heartbeat", Dir: "../scheduler/fair", Old: "settings.FairAssignMultiple.Get(v)", New: "true"}}
	for _, m := range [][3]string{
		{"fair ordering", "key.Third = usage / float64(s.weight)", "key.Third = 0"},
		{"drf ordering", "if shares[1] > shares[0] {", "if false {"},
		{"drf with GPUs", "2+len(p.config.Extras))", "2)"},
		{"fifo ordering", "return order.Key{Tie: s.tie}", "return s.byMemory()"},
		{"weights", "weight: q.Weight,", "weight: 1,"},
		{"size-based weight", "if p.config.SizeBasedWeight {", "if false {"},
		{"instantaneous shares", "if child.runnable > 0 {", "if true {"},
		{"minResources", "min: q.Min,", ""},
		{"maxResources", "q.Max.Of(total).Max(q.Min)", "cluster.Unlimited()"},
		{"maxChildResources", "if q.MaxChild != nil {", "if false {"},
		{"maxContainerAllocation", "c.Maximum.Min(leaf.MaxContainer)", "c.Maximum"},
		{"maxAMShare", "float64(amount) * float64(maxAMShare)", "float64(amount)"},
		{"maxRunningApps of queues", "q.runnable < q.MaxRunningApps", "q.runnable <= q.MaxRunningApps"},
		{"maxRunningApps of users", "return a.user.runnable < a.user.limit", "return a.user.runnable <= a.user.limit"},
		{"placement rules", "declared || r.Create && r.Kind != SecondaryGroup", "declared || true"},
		{"ACLs", "return acl.Admits(a.User, a.Groups)", "return true"},
		{"assignmultiple, dynamic", "free.Scale(0.5)", "free"},
		{"assignmultiple, max.assign", "pass.grants < c.MaxAssign", "pass.grants <= c.MaxAssign"},
		{"rounding", "largest, c.Increment)", "largest, c.Minimum)"},
		{"only the starved reserve", ">= 0 && p.starved(a, usage)", ">= 0"},
		{"reservable-nodes", "float64(held) < math.Ceil", "float64(held) <= math.Ceil"},
		{"reservation threshold", "p.config.ReserveFrom) >= 0", "nothing) >= 0"},
		{"locality delay", "return locality, locality <= d.allowed", "return locality, true"},
		{"update tick", "|| usage == demand ", ""},
		{"fair-share preemption", "owed.fairShare = entitled.Sub(usage).Max(nothing)", "owed.fairShare = nothing"},
		{"min-share preemption", "= wanted.Sub(lack).Max(nothing), nothing", "= lack, nothing"},
		{"timeouts", "e.now < end {", "false {"},
		{"thresholds", "Scale(float64(a.leaf.FairShareThreshold))", "Scale(1)"},
		{"utilisation gate", "if p.utilization() <= p.config.Preemption.Utilization {", "if false {"},
		{"kill delay", "killAt: now + p.config.Preemption.KillDelay", "killAt: now"},
		{"hold-off", "now+p.config.Preemption.HoldOff", "now+400*time.Millisecond"},
		{"allowPreemptionFrom", "!a.leaf.Preemptable || ", ""},
		{"victims keep their share", "return !s.below(a.leaf, left, *a.share.Load())", "return left.Memory >= 0"},
		{"preemption reservations", "v.stillNeeded(mark) && ", "false && "},
	} {
		mutants = append(mutants, mutant.Mutant{Name: m[0], Dir: "../policy/fair", Old: m[1], New: m[2]})
	}
	mutant.Kill(t, mutants, "-run", "TestModelMatchesTranscripts")
}
