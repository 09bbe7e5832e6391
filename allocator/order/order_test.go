package order_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"allocbench/allocator/cluster"
	"allocbench/allocator/order"
)

func TestHeapWalksInTheOrderOfAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	type thing struct {
		item       order.Item[thing]
		id         int
		major, sub float64
		in         bool
	}
	things := make([]*thing, 40)
	for id := range things {
		things[id] = &thing{id: id}
		things[id].item.Value = things[id]
	}
	var heap order.Heap[thing]
	for step := range 3000 {
		changed := things[random.IntN(len(things))]
		if changed.in = random.IntN(4) > 0; changed.in {
			changed.major, changed.sub = float64(random.IntN(3)), float64(random.IntN(4))
			heap.Set(&changed.item, order.Key{First: changed.major, Third: changed.sub, Tie: int64(changed.id)})
		} else {
			heap.Remove(&changed.item)
		}
		want := slices.DeleteFunc(slices.Clone(things), func(x *thing) bool { return !x.in })
		slices.SortStableFunc(want, func(a, b *thing) int { return cmp.Or(cmp.Compare(a.major, b.major), cmp.Compare(a.sub, b.sub)) })
		var got []*thing
		for x := heap.First(); x != nil; x = heap.Next() {
			got = append(got, x)
		}
		if step%2 == 1 {
			odd := func(x *thing) bool { return x.id%2 == 1 }
			want, got = slices.DeleteFunc(want, func(x *thing) bool { return !odd(x) }), nil
			for x := heap.FirstOf(odd); x != nil; x = heap.Next() {
				got = append(got, x)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("step %d: the walk differs from the sort", step)
		}
	}
}

func TestRoomsFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	compare := func(a, b order.Position) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Node, b.Node)) }
	var drift int64 // empties the early blocks as it fills later ones
	place := func() order.Position {
		return order.Position{At: drift + random.Int64N(4), Node: cluster.NodeID(random.IntN(200))}
	}
	var rooms order.FreeSpaceIndex
	places, room := map[cluster.NodeID]order.Position{}, map[cluster.NodeID]cluster.MB{}
	for step := range 3000 {
		drift = int64(step / 500)
		p := place()
		places[p.Node], room[p.Node] = p, cluster.MB(random.IntN(30))
		rooms.Put(p, room[p.Node])

		from, need := place(), cluster.MB(random.IntN(32))
		sorted := slices.SortedFunc(maps.Values(places), compare)
		want := slices.IndexFunc(sorted, func(p order.Position) bool { return compare(p, from) > 0 && room[p.Node] >= need })
		if got, found := rooms.After(from, need); found != (want >= 0) || (found && got != sorted[want]) {
			t.Fatalf("step %d: after %v with %d MB found %v, %v", step, from, need, got, found)
		}
	}
}
