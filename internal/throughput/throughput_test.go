package throughput_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"allocbench/allocator"
	"allocbench/allocator/cluster"
	"allocbench/internal/local"
	"allocbench/internal/record"
	"allocbench/internal/scheduler"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
	"allocbench/internal/sim"
	"allocbench/internal/throughput"
	"allocbench/workloads"
	"allocbench/workloads/churn"
	"allocbench/workloads/plain"
)

const base, wave, nodes = 10, 2, 4

var size = cluster.Resources{Memory: 1024, VCores: 1}

func spec(name string) workloads.Spec {
	return workloads.Spec{Submission: workloads.Submission{Name: name, User: "ann", Requested: base}, Size: size}
}

// load runs the applications for a window that follows an equal warm-up, on nodes that hold 100 containers each.
func load(window time.Duration, specs ...workloads.Spec) sim.Input {
	input := sim.Input{
		Nodes: slices.Repeat([]cluster.NodeSpec{{Size: size.Times(100)}}, nodes), Heartbeat: time.Millisecond, Warmup: window, Window: window,
	}
	for _, s := range specs {
		input.Apps = append(input.Apps, churn.New(s, wave))
	}
	return input
}

func newRM(t *testing.T, build allocator.Factory) *local.ResourceManager {
	values := settings.New(settings.DefaultVersion)
	policy, err := schedulers.Of(values).Policy(values, scheduler.Trial{RealTime: true})
	if err != nil {
		t.Fatal(err)
	}
	return local.New(local.Options{Policy: policy, Allocator: build})
}

// measure lengthens the window until a busy machine has granted something in it.
func measure(t *testing.T, build allocator.Factory, specs ...workloads.Spec) record.Trial {
	t.Helper()
	for window := 20 * time.Millisecond; window < 10*time.Second; window *= 4 {
		rm := newRM(t, build)
		trial, err := throughput.Run(t.Context(), load(window, specs...), rm)
		if err = errors.Join(err, rm.Close(&trial)); err != nil {
			t.Fatal(err)
		}
		if trial.Steady.Grants > 4*(base+wave) && trial.Work.Grants > trial.Steady.Grants {
			return trial
		}
	}
	t.Fatal("nothing churned")
	return record.Trial{}
}

type greedy struct{ placer *allocator.Placer }

func (g greedy) Heartbeat(now time.Duration, node *cluster.Node) {
	for g.placer.Offer(now, node) {
	}
}

func TestEveryAllocatorIsCountedAlike(t *testing.T) {
	for name, build := range map[string]allocator.Factory{
		"sync":    allocator.Sync,
		"async":   allocator.Async{Workers: 2, Batch: 1}.New,
		"sharded": allocator.Async{Workers: 2, Batch: 4}.New,
		"greedy":  func(site *allocator.Site) allocator.Allocator { return greedy{site.NewPlacer()} },
	} {
		t.Run(name, func(t *testing.T) {
			trial := measure(t, build, spec("app"))
			app, steady := trial.Apps[0], trial.Steady
			if int64(app.Granted) != trial.Work.Grants || steady.Latency.N != steady.Grants || app.Held < base || app.Held > base+wave {
				t.Errorf("%+v in a trial of %+v and a window of %+v", app, trial.Work, steady)
			}
			if most := float64(base+wave) / (100 * nodes); steady.Fill <= 0 || steady.Fill > most*1.0001 {
				t.Errorf("the cluster was %v full, and can be %v at most", steady.Fill, most)
			}
			if due := int64(float64(trial.Elapsed)*1000+1) * nodes; trial.Work.Heartbeats > due || name == "sync" && trial.Work.Grants > trial.Work.Heartbeats {
				t.Errorf("%d grants on %d heartbeats, of %d due", trial.Work.Grants, trial.Work.Heartbeats, due)
			}
		})
	}
}

func TestManagedRefusedLateAndBackgroundApplications(t *testing.T) {
	managed, huge, lost, late, background := spec("managed"), spec("huge"), spec("lost"), spec("late"), spec("background")
	managed.Master, huge.Size, lost.Queue, late.At, background.Background = size, size.Times(1000), "nowhere", time.Hour, true
	var got []string
	for _, app := range measure(t, allocator.Async{Workers: 1}.New, managed, huge, lost, late, background).Apps {
		line := fmt.Sprint(app.Name, " started=", app.Started, " granted=", app.Granted > 0)
		if app.Refused != nil {
			line += " " + string(app.LimitedBy.Cause)
		}
		got = append(got, line)
	}
	want := []string{
		"managed started=true granted=true", "huge started=true granted=false max-allocation",
		"lost started=false granted=false queue-refused", "late started=false granted=false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCancellingEndsTheWindow(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := throughput.Run(ctx, load(time.Hour, spec("app")), newRM(t, allocator.Async{Workers: 2}.New)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWhatNeedsTheSimulationDoesNotSuit(t *testing.T) {
	churning := load(time.Second, spec("app"))
	mixed, eventful := churning, churning
	mixed.Apps = append(mixed.Apps, plain.New(spec("plain"), time.Second))
	eventful.Events = []sim.Event{{Kind: sim.LoseNode}}
	var none allocator.Traits
	if !throughput.Suits(churning, none) {
		t.Error("churn alone does not suit")
	}
	if throughput.Suits(mixed, none) || throughput.Suits(eventful, none) || throughput.Suits(load(0), none) || throughput.Suits(churning, allocator.Traits{Preempts: true}) {
		t.Error("a plain application, an event, no window or preemption suits")
	}
}
