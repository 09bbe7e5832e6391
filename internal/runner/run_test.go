package runner_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"allocbench/bench"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/results"
)

func mustRun(t *testing.T, s *scenario.Scenario, options runner.Options) *results.Run {
	t.Helper()
	run, err := runScenario(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestCellsAreEveryCombinationAndFlagsBeatVariants(t *testing.T) {
	s, err := scenario.Parse("s.yaml", []byte(`
format: 1
allocators: sync
containers: [1, 2]
settings: {benchrun.async.batch: 2}
variants:
  - {name: a, containers: 5, nodes: {count: 7, memory: 8g}, settings: {benchrun.async.batch: 3}}
  - {name: b}
sweep: {node-vcores: [4, 8]}
`))
	if err != nil {
		t.Fatal(err)
	}
	describe := func(s *scenario.Scenario) (cells []string) {
		experiment, err := runner.Prepare(s)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range experiment.Cells {
			batch, _ := c.Settings.Entry("benchrun.async.batch")
			cells = append(cells, fmt.Sprintf("%s: %d on %d x %s, batch %s", c.Variant, c.Containers, len(c.Nodes), c.Nodes[0].Size, batch.Value))
		}
		return cells
	}
	flagged := *s
	flagged.Sweep = nil
	if err := errors.Join(flagged.Set("nodes", "2"), flagged.Set("containers", "9"), flagged.Set("batch", "4")); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{
		"a: 9 on 2 x 8192 MB, 48 vcores, batch 4",
		"b: 9 on 2 x 131072 MB, 48 vcores, batch 4",
		// The original is as it was.
		"a: 5 on 7 x 8192 MB, 4 vcores, batch 3",
		"a: 5 on 7 x 8192 MB, 8 vcores, batch 3",
		"b: 1 on 3 x 131072 MB, 4 vcores, batch 2",
		"b: 2 on 3 x 131072 MB, 4 vcores, batch 2",
		"b: 1 on 3 x 131072 MB, 8 vcores, batch 2",
		"b: 2 on 3 x 131072 MB, 8 vcores, batch 2",
	}, append(describe(&flagged), describe(s)...)); diff != "" {
		t.Error(diff)
	}
}

func TestEveryBuiltinIsNamedAsItsFileAndDescribed(t *testing.T) {
	for _, name := range scenario.Builtins() {
		if s := withFlags(t, name); s.Name != name || s.About == "" {
			t.Errorf("%s has the name %q and the description %q", name, s.Name, s.About)
		}
	}
}

func TestResultsDependOnTheSeedAndNotOnTheCores(t *testing.T) {
	s := withFlags(t, "three-apps", "trials", "4")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := mustRun(t, s, runner.Options{})
	runtime.GOMAXPROCS(8)
	if diff := cmp.Diff(alone.Cells, mustRun(t, s, runner.Options{}).Cells); diff != "" {
		t.Error(diff)
	}
	s.Seed++
	seeds := map[uint64]bool{}
	for _, cell := range append(alone.Cells, mustRun(t, s, runner.Options{}).Cells...) {
		for _, trial := range cell.Trials {
			seeds[trial.Seed] = true
		}
	}
	if len(seeds) != 8 {
		t.Errorf("two runs of 4 trials used %d seeds, want the same 4 in every cell of a run", len(seeds))
	}
}

func TestTheStoredScenarioRepeatsTheRun(t *testing.T) {
	first := mustRun(t, withFlags(t, "", "nodes", "5", "containers", "7", "trials", "2", "seed", "3", "spark.executor.cores", "2"), runner.Options{})
	stored, err := scenario.Parse("stored", []byte(first.Scenario))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(first.Cells, mustRun(t, stored, runner.Options{}).Cells); diff != "" {
		t.Error(diff)
	}
}

func TestAnInterruptedRunKeepsItsTrialsAndResumes(t *testing.T) {
	s, dir, journal := withFlags(t, "", "containers", "20", "trials", "50"), t.TempDir(), &runner.Journal{}
	if err := journal.Start(dir); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	finished := 0
	partial, err := runScenario(ctx, s, runner.Options{Journal: journal, Progress: func(done, _ int) {
		if finished = done; done == 6 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) || !partial.Partial || finished == 100 || len(partial.Cells[0].Trials)+len(partial.Cells[1].Trials) != finished {
		t.Fatalf("got %v and partial=%v after %d trials", err, partial.Partial, finished)
	}

	// A kill can leave half a line.
	path := filepath.Join(dir, runner.JournalName)
	lines, err := os.ReadFile(path)
	if err := errors.Join(err, journal.Close(), os.WriteFile(path, append(lines, `{"key": "a`...), 0o600)); err != nil {
		t.Fatal(err)
	}
	resume := func(s *scenario.Scenario) (run *results.Run, ran int) {
		journal, err := runner.ReadJournal(dir)
		if err != nil {
			t.Fatal(err)
		}
		return mustRun(t, s, runner.Options{Journal: journal, Progress: func(done, _ int) { ran = done }}), ran
	}
	resumed, ran := resume(s)
	if diff := cmp.Diff(mustRun(t, s, runner.Options{}).Cells, resumed.Cells); diff != "" || ran != 100-finished {
		t.Errorf("ran %d trials after %d of 100:\n%s", ran, finished, diff)
	}
	if _, ran := resume(withFlags(t, "", "containers", "20", "trials", "50", "nodes", "4")); ran != 100 {
		t.Errorf("another cluster reused %d trials", 100-ran)
	}
}

func TestALongLiveRunSaysHowLongBeforeItStarts(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var heard string
	_, err := runScenario(ctx, withFlags(t, "", "target", "live"), runner.Options{Announce: func(text string) {
		heard = text
		interrupt()
	}})
	// All 40 trials overlap, so it is the longest of them: 100 containers at 3 a second, and the sleep.
	if !errors.Is(err, context.Canceled) || !regexp.MustCompile(`about 3[45]s`).MatchString(heard) {
		t.Errorf("got %v after hearing %q", err, heard)
	}
}

func TestAChangedSettingHasItsEffectOrIsRefused(t *testing.T) {
	experiment, err := runner.Prepare(withFlags(t, "", "busy", "100%", "containers", "5", "trials", "1"))
	if err != nil {
		t.Fatal(err)
	}
	full := experiment.Cells[0]
	turningOver, err := full.With(scenario.Setting{Key: "benchrun.load.turnover", Value: "1m"})
	if err != nil {
		t.Fatal(err)
	}
	records, err := runner.RunCells(t.Context(), []*runner.Cell{full, turningOver}, runner.Options{})
	if err != nil || records[0].Granted != 0 || records[1].Granted != 5 {
		t.Errorf("a full cluster grants %d, and %d with turnover (%v); want 0 and 5", records[0].Granted, records[1].Granted, err)
	}
	for _, key := range []string{"yarn.nodemanager.resource.memory-mb", "yarn.nodemanager.resource-type.yarn.io/gpu"} {
		if _, err := full.With(scenario.Setting{Key: key, Value: "2048"}); err == nil {
			t.Errorf("%s was accepted, although the nodes are built", key)
		}
	}
}

func runScenario(ctx context.Context, s *scenario.Scenario, options runner.Options) (*results.Run, error) {
	return bench.Run(ctx, (*bench.Scenario)(s), options)
}

// withFlags returns a built-in, or the default for "", changed by pairs of flag and value.
func withFlags(t testing.TB, name string, changes ...string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Default(), error(nil)
	if name != "" {
		s, err = scenario.Load(name)
	}
	for i := 0; i < len(changes) && err == nil; i += 2 {
		err = s.Set(changes[i], changes[i+1])
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}
