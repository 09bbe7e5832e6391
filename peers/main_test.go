package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"allocbench/bench"
	"allocbench/internal/doc"
	"allocbench/internal/input"
	"allocbench/peers/hadoop"
	"allocbench/peers/live"
	"allocbench/peers/load"
	"allocbench/peers/yunikorn"
)

func TestMain(m *testing.M) {
	yunikorn.ServeIfChild()
	os.Exit(m.Run())
}

// measureTiny runs peers on one small shape of each kind.
func measureTiny(t *testing.T, peers ...string) *comparison {
	t.Helper()
	o, err := parse([]string{"-peers", strings.Join(peers, ","), "-warmup", "0", "-window", "600ms", "-jit", "0"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	o.shapes = []load.Shape{
		{Name: "churn", Nodes: 20, Slots: 20, Apps: 4, Queues: 2, Churn: true},
		{Name: "fill", Nodes: 20, Slots: 20, Apps: 6, Queues: 3},
	}
	c := &comparison{options: o, progress: io.Discard}
	if err := c.measure(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOursAndYuniKornGrant(t *testing.T) {
	c := measureTiny(t, withYuniKorn, withCommit)
	for _, r := range c.rows {
		if _, ours := best(r.ours, tunings(batches)); ours <= 0 || r.yunikorn <= 0 {
			t.Errorf("%s: ours %v, YuniKorn %v", r.Name, r.ours, r.yunikorn)
		}
	}
	for _, r := range c.commits {
		if _, rate := best(r.rates, tunings(commitBatches)); rate <= 0 {
			t.Errorf("%s: %v", r.method, r.rates)
		}
	}
}

func TestRatiosAreAgainstEachPeersBest(t *testing.T) {
	c := &comparison{rows: []*row{{
		Shape: load.Shapes[0],
		ours: map[live.Tuning]load.Rate{
			{Workers: 1, Batch: 1}: 1_999_000, {Workers: 2, Batch: 1}: 1e6, {Workers: 1, Batch: 64}: 5e6, {Workers: 2, Batch: 64}: 6e6,
		},
		yunikorn: 10_000, hadoop: map[hadoop.Mode]load.Rate{hadoop.Modes[0]: 15_000, hadoop.Modes[1]: 20_000},
	}}}
	var out strings.Builder
	if err := doc.WriteMarkdown(&out, c.report()...); err != nil {
		t.Fatal(err)
	}
	got := regexp.MustCompile(` *\| *`).ReplaceAllString(out.String(), "|")
	for _, want := range []string{
		"|2,000,000|6,000,000|batch 64, 2 workers|10,000|20,000|async|",
		"|throughput|199x|600x|99x|300x|",
		"|64|5,000,000|6,000,000|+20.0%|",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestTheFirstShapeIsTheThroughputScenario(t *testing.T) {
	s, err := bench.Load("throughput")
	if err != nil {
		t.Fatal(err)
	}
	nodes, apps := s.Nodes[0], s.Apps[0]
	got := load.Shape{Name: s.Name, Nodes: nodes.Count, Slots: int(nodes.VCores), Apps: apps.Count, Queues: len(apps.Queue), Churn: time.Duration(s.Window) > 0}
	if got != load.Shapes[0] || apps.Fill != load.Fill {
		t.Errorf("the scenario is %+v at %v, and the shape %+v", got, apps.Fill, load.Shapes[0])
	}
}

func TestBadFlags(t *testing.T) {
	for _, args := range []string{"-shapes huge", "-peers sls", "-window 0", "-hadoop x", "extra"} {
		if err := run(t.Context(), strings.Fields(args), io.Discard, io.Discard); !input.IsError(err) {
			t.Errorf("%s: %v", args, err)
		}
	}
}
