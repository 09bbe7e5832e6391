package conform

import (
	"fmt"
	"maps"
	"slices"
)

// Mismatch is the first way in which the model's outcome differs from Hadoop's.
type Mismatch struct {
	Round int    `json:"round,omitempty"` // 0 if only the final holdings differ
	Text  string `json:"text"`
}

// Comparison finds the first mismatch between two outcomes, or returns nil.
type Comparison func(hadoop, model Outcome) *Mismatch

// EveryGrant compares every grant and reservation, and then all of the final holdings.
func EveryGrant(hadoop, model Outcome) *Mismatch {
	if hadoop.Unreserved == nil {
		model.Unreserved = nil
	}
	var first *difference
	for _, d := range []*difference{
		firstDifference("grants", hadoop.Grants, model.Grants),
		firstDifference("reserves", hadoop.Reservations, model.Reservations),
		firstDifference("unreserves", hadoop.Unreserved, model.Unreserved),
	} {
		if d != nil && (first == nil || d.at.compare(first.at) < 0) {
			first = d
		}
	}
	if first != nil {
		return &Mismatch{first.at.Round, fmt.Sprintf("round %d, heartbeat of node %d: %s", first.at.Round, first.at.Heartbeat, first.text)}
	}
	return compareFinal(hadoop, model, func(*Holding) {})
}

// FinalHoldings compares only what each application holds in the end and how many of its containers
// were preempted. It suits schedulers that act on timers or threads, which cannot be stepped.
func FinalHoldings(hadoop, model Outcome) *Mismatch {
	return compareFinal(hadoop, model, func(h *Holding) { h.PerNode, h.ReservedMB = nil, 0 })
}

type difference struct {
	at   Claim
	text string
}

type event interface {
	comparable
	claim() Claim
}

func (c Claim) claim() Claim { return c }

func firstDifference[E event](verb string, hadoop, model []E) *difference {
	same := 0
	for same < min(len(hadoop), len(model)) && hadoop[same] == model[same] {
		same++
	}
	hadoop, model = hadoop[same:], model[same:]
	next := slices.Concat(hadoop[:min(1, len(hadoop))], model[:min(1, len(model))])
	if len(next) == 0 {
		return nil
	}
	at := slices.MinFunc(next, func(a, b E) int { return a.claim().compare(b.claim()) }).claim()
	describe := func(rest []E) any {
		if len(rest) == 0 || rest[0].claim().Round != at.Round || rest[0].claim().Heartbeat != at.Heartbeat {
			return "nothing more"
		}
		return rest[0]
	}
	return &difference{at, fmt.Sprintf("Hadoop %s %v, the model %v", verb, describe(hadoop), describe(model))}
}

func compareFinal(hadoop, model Outcome, overlook func(*Holding)) *Mismatch {
	apps := slices.Concat(slices.Collect(maps.Keys(hadoop.Final)), slices.Collect(maps.Keys(model.Final)))
	slices.Sort(apps)
	for _, app := range slices.Compact(apps) {
		want, got := hadoop.Final[app], model.Final[app]
		overlook(&want)
		overlook(&got)
		if want.Queue == "" && want.Refused == "" {
			got.Queue = ""
		}
		if want, got := compactJSON(want), compactJSON(got); want != got {
			return &Mismatch{Text: fmt.Sprintf("in the end, %s is %s on Hadoop but %s in the model", app, want, got)}
		}
	}
	if hadoop.Pending != model.Pending {
		return &Mismatch{Text: fmt.Sprintf("in the end, %d containers are pending on Hadoop but %d in the model", hadoop.Pending, model.Pending)}
	}
	return nil
}
