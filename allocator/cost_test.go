package allocator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
)

// BenchmarkCostPerGrant varies one size at a time, at a batch of 1. All applications wait at once, in
// fair order and each with a user of its own, so every grant moves an application and a queue in their heaps.
func BenchmarkCostPerGrant(b *testing.B) {
	for _, nodes := range []int{100, 1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint("nodes=", nodes), func(b *testing.B) { grantInWaves(b, nodes, 50, 2) })
	}
	for _, apps := range []int{10, 100, 1_000, 10_000} {
		b.Run(fmt.Sprint("apps=", apps), func(b *testing.B) { grantInWaves(b, 10_000, apps, 2) })
	}
	for _, queues := range []int{2, 20, 200, 2_000} {
		b.Run(fmt.Sprint("queues=", queues), func(b *testing.B) { grantInWaves(b, 10_000, 2_000, queues) })
	}
}

// grantInWaves times asking, granting, collecting and releasing.
func grantInWaves(b *testing.B, nodes, apps, queues int) {
	const wave, slots = 4, 8
	keys, names := []string{"maximum-applications=1000000"}, []string{}
	for i := range queues {
		name := fmt.Sprint("q", i)
		keys, names = append(keys, "root."+name+".capacity=1w", "root."+name+".ordering-policy=fair"), append(names, name)
	}
	config := configure(b, append(keys, "root.queues="+strings.Join(names, ","))...)
	r := newRig(b, config, allocator.Async{Workers: 1, Batch: 1}, slices.Repeat([]int64{slots}, nodes)...)
	for i := range apps {
		r.submit(names[i%queues], fmt.Sprint("user", i), 0, 1)
	}
	asks := []cluster.AskUpdate{{AskSpec: cluster.AskSpec{Size: cluster.Resources{Memory: slot.Memory, VCores: 1}}, Count: wave}}
	var granted []*cluster.Container
	for b.Loop() {
		for _, app := range r.apps {
			app.SetAsks(asks)
		}
		r.visit(0, apps*wave)
		for _, app := range r.apps {
			if granted = app.Collect(0, granted[:0]); len(granted) != wave {
				b.Fatalf("%s got %d of %d", app.Name, len(granted), wave)
			}
			app.Release(granted, nil)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*apps*wave), "ns/grant")
}
