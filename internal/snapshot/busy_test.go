package snapshot

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

func valuesOf(t *testing.T, pairs string) *settings.Values {
	t.Helper()
	values := settings.New(settings.DefaultVersion)
	for pair := range strings.FieldsSeq(strings.ReplaceAll(pairs, "cs.", settings.CapacityPrefix)) {
		key, value, _ := strings.Cut(pair, "=")
		if err := values.Set(key, value, input.Place{}); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func TestBusySharesTheLoadWithinLimits(t *testing.T) {
	const twoQueues = "cs.root.queues=a,b cs.root.a.capacity=25 cs.root.b.capacity=75 "
	const fairQueues = "yarn.resourcemanager.scheduler.class=" + settings.FairSchedulerClass + " fair.root.queues=a,default fair.root.a.weight=3 "
	nodes := slices.Repeat([]cluster.NodeSpec{{Size: size(10240, 10)}}, 10) // 100 containers of 1024 MB
	for _, c := range []struct {
		name, settings string
		fraction       float64
		want           map[string][]int // by queue, each user's containers
	}{
		{"by guarantee", twoQueues, 0.8, map[string][]int{"root.a": {20}, "root.b": {60}}},
		{"a stopped queue's part goes to more users of another", twoQueues + "cs.root.b.state=STOPPED", 0.6,
			map[string][]int{"root.a": {25, 25, 10}}},
		{"maximums keep the load down", twoQueues + "cs.root.b.state=STOPPED cs.root.a.maximum-capacity=25", 0.9, map[string][]int{"root.a": {25}}},
		{"by weight", fairQueues, 1, map[string][]int{"root.a": {75}, "root.default": {25}}},
		{"a Fair maximum", fairQueues + "fair.root.a.maxResources=memory-mb=10240,vcores=100", 0.5, map[string][]int{"root.a": {10}, "root.default": {40}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			limits, err := LimitsOf(valuesOf(t, c.settings), nil)
			if err != nil {
				t.Fatal(err)
			}
			busy := NewBusy(c.fraction, nodes, valuesOf(t, c.settings), limits)
			apps, _ := busy.Apps(busy.Slots(nodes, limits.facts), 1)
			got := map[string][]int{}
			for _, app := range apps {
				got[app.Queue] = append(got[app.Queue], int(app.Memory()/1024))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBusyFitsUnevenNodesAndFollowsItsSeed(t *testing.T) {
	nodes := slices.Repeat([]cluster.NodeSpec{{Size: size(131072, 48)}, {Size: size(27648, 4)}}, 20)
	limits, err := LimitsOf(valuesOf(t, "cs.resource-calculator="+settings.DominantCalculatorClass), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, fraction := range []float64{0.85, 1} {
		busy := NewBusy(fraction, nodes, valuesOf(t, ""), limits)
		slots := busy.Slots(nodes, limits.facts)
		apps, total := busy.Apps(slots, 1)
		if held := float64(total.Memory) / (20 * (131072 + 27648)); math.Abs(held-fraction) > 0.005 {
			t.Errorf("holds %v, want %v", held, fraction)
		}
		used := make([]cluster.Resources, len(nodes))
		for _, h := range apps[0].Holding {
			if used[h.Node] = used[h.Node].Add(h.Size); !used[h.Node].FitsIn(nodes[h.Node].Size) {
				t.Fatalf("node %d carries %v", h.Node, used[h.Node])
			}
		}
		again, _ := busy.Apps(slots, 1)
		other, _ := busy.Apps(slots, 2)
		if !cmp.Equal(apps, again) || cmp.Equal(apps, other) {
			t.Error("the load does not follow from the seed")
		}
	}
}
