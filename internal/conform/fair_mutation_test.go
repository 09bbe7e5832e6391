//go:build mutation

package conform

import (
	"testing"

	"allocbench/internal/mutant"
)

// TestEachFairRuleIsHeld breaks one rule of the Fair Scheduler at a time, and expects the stored
// transcripts to notice.
func TestEachFairRuleIsHeld(t *testing.T) {
	var mutants []mutant.Mutant
	for _, m := range [][4]string{
		{"fair ordering", "keys", "key.Third = usage / float64(s.weight)", "key.Third = 0"},
		{"drf ordering", "keys", "if shares[1] > shares[0] {", "if false {"},
		{"drf with GPUs", "keys", "2+len(p.config.Extras))", "2)"},
		{"fifo ordering", "keys", "return order.Key{Tie: s.tie}", "return s.byMemory()"},
		{"weights", "keys", "weight: q.Weight,", "weight: 1,"},
		{"size-based weight", "policy", "if p.config.SizeBasedWeight {", "if false {"},
		{"instantaneous shares", "update", "if child.runnable > 0 {", "if true {"},
		{"minResources", "keys", "min: q.Min,", ""},
		{"maxResources", "config", "q.Max.Of(total).Max(q.Min)", "cluster.Unlimited()"},
		{"maxChildResources", "placement", "if q.MaxChild != nil {", "if false {"},
		{"maxContainerAllocation", "policy", "c.Maximum.Min(leaf.MaxContainer)", "c.Maximum"},
		{"maxAMShare", "shares", "float64(amount) * float64(maxAMShare)", "float64(amount)"},
		{"maxRunningApps of queues", "admit", "q.runnable < q.MaxRunningApps", "q.runnable <= q.MaxRunningApps"},
		{"maxRunningApps of users", "admit", "return a.user.runnable < a.user.limit", "return a.user.runnable <= a.user.limit"},
		{"placement rules", "rules", "declared || r.Create && r.Kind != SecondaryGroup", "declared || true"},
		{"ACLs", "placement", "return acl.Admits(a.User, a.Groups)", "return true"},
		{"one grant per heartbeat", "../../fairconf/config", "settings.FairAssignMultiple.Get(v)", "true"},
		{"assignmultiple, dynamic", "view", "free.Scale(0.5)", "free"},
		{"assignmultiple, max.assign", "view", "pass.grants < c.MaxAssign", "pass.grants <= c.MaxAssign"},
		{"rounding", "policy", "largest, c.Increment)", "largest, c.Minimum)"},
		{"only the starved reserve", "reserve", ">= 0 && p.starved(a, usage)", ">= 0"},
		{"reservable-nodes", "reserve", "float64(held) < math.Ceil", "float64(held) <= math.Ceil"},
		{"reservation threshold", "reserve", "p.config.ReserveFrom) >= 0", "nothing) >= 0"},
		{"locality delay", "locality", "return locality, locality <= d.allowed", "return locality, true"},
		{"update tick", "line", "|| usage == demand ", ""},
		{"fair-share preemption", "starvation", "owed.fairShare = entitled.Sub(usage).Max(nothing)", "owed.fairShare = nothing"},
		{"min-share preemption", "starvation", "= wanted.Sub(lack).Max(nothing), nothing", "= lack, nothing"},
		{"timeouts", "starvation", "e.now < end {", "false {"},
		{"thresholds", "starvation", "Scale(float64(a.leaf.FairShareThreshold))", "Scale(1)"},
		{"utilisation gate", "starvation", "if p.utilization() <= p.config.Preemption.Utilization {", "if false {"},
		{"kill delay", "victims", "killAt: now + p.config.Preemption.KillDelay", "killAt: now"},
		{"hold-off", "starvation", "now+p.config.Preemption.HoldOff", "now+400*time.Millisecond"},
		{"allowPreemptionFrom", "victims", "!a.leaf.Preemptable || ", ""},
		{"victims keep their share", "victims", "return !h.below(a.leaf, left, *a.share.Load())", "return left.Memory >= 0"},
		{"earmarks", "view", "v.stands(mark) && ", "false && "},
	} {
		mutants = append(mutants, mutant.Mutant{Name: m[0], File: "../policy/fair/" + m[1] + ".go", Old: m[2], New: m[3]})
	}
	mutant.Kill(t, mutants, "-run", "TestModelMatchesTranscripts")
}
