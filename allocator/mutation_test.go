//go:build mutation

package allocator_test

import (
	"testing"

	"allocbench/internal/mutant"
)

// TestEachGuardIsNeeded removes one guard at a time, and expects the lock-freedom tests to notice.
func TestEachGuardIsNeeded(t *testing.T) {
	const account, ask, commit = "cluster/account.go", "cluster/ask.go", "cluster/commit.go"
	const container, reservation = "cluster/container.go", "cluster/reservation.go"
	mutant.Kill(t, []mutant.Mutant{
		{Name: "a claim is not atomic", File: account, Old: "word.CompareAndSwap(old, old+size*uint64(n))", New: "word.Add(size*uint64(n)) > 0"},
		{Name: "the ask is not claimed atomically", File: ask, Old: "k.pending.CompareAndSwap(old, old-got)", New: "k.pending.Swap(old-got) < 1<<60"},
		{Name: "no node limit", File: commit, Old: "node.claim(ask.size, 1, &node.limit,", New: "node.claim(ask.size, 1, new(Unlimited()),"},
		{Name: "no queue limit", File: commit, Old: "limit = meter.limit.Load()", New: "limit = new(Unlimited())"},
		{Name: "no user limit", File: commit, Old: "limit := userCeiling", New: "limit := new(Unlimited())"},
		{Name: "earlier meters are not undone", File: commit, Old: "if got < n {", New: "if false {"},
		{Name: "meters are not undone", File: commit, Old: "if granted < charged {", New: "if false {"},
		{Name: "nodes are not undone", File: commit, Old: "node.add(ask.size, -1)", New: "_ = node"},
		{Name: "nobody hears of a failed commit", File: commit, Old: "h.cluster.Observer == nil", New: "false"},
		{Name: "a push is not atomic", File: container, Old: "stack.CompareAndSwap(top, l.first)", New: "stack.Swap(l.first) != closed"},
		{Name: "the inbox never closes", File: "cluster/app.go", Old: "app.inbox.Swap(&c.pool.closed)", New: "app.inbox.Swap(nil)"},
		{Name: "reserving is not atomic", File: reservation, Old: "!node.reservation.CompareAndSwap(nil, r)", New: "node.reservation.Swap(r) == r"},
		{Name: "a reservation is taken twice", File: reservation, Old: "!r.Node.reservation.CompareAndSwap(r, nil)", New: "r.Node.reservation.Swap(nil) == new(Reservation)"},
		{Name: "a lost node keeps its reservation", File: reservation, Old: "if node.Gone() {\n\t\tc.drop", New: "if false {\n\t\tc.drop"},
		{Name: "turfs decide who gets a full cluster", File: "homing.go", Old: "!h.books.RoomForAll()", New: "false"},
		{Name: "a busy worker never leaves its turf", File: "homing.go", Old: "h.streak == homeSweeps", New: "false"},
		{Name: "turfs ignore preferred nodes", File: "cluster/turf.go", Old: "len(spec.Prefer) > 0", New: "false"},
		{
			Name: "commit takes a lock", File: commit, Old: "done := 0",
			New: "lock := h.cluster.slots.at(999); for !lock.CompareAndSwap(nil, p.Ask.App) {}; defer lock.Swap(nil); done := 0",
		},
	}, "-run", "Frozen|Interleavings|Turf")
}
