package runner_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"allocbench/internal/load/resident"
	"allocbench/internal/plan"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/results"
)

// The snapshots were saved from real ResourceManagers, which then granted each probe what it records.
// go test -tags hadoop ./internal/hadoop -run SnapshotPredicts -save-snapshots records them again.
func TestRecordedSnapshotsPredictWhatANewApplicationGot(t *testing.T) {
	for _, c := range []struct {
		name     string
		withConf bool
	}{
		{"capacity-3.4", true}, {"capacity-3.5", true}, {"capacity-3.4", false}, {"capacity-3.5", false},
		{"fair-3.4", true}, {"fair-3.5", true},
	} {
		t.Run(fmt.Sprintf("%s/conf=%v", c.name, c.withConf), func(t *testing.T) {
			dir := filepath.Join("..", "snapshot", "testdata", c.name)
			var probes []struct {
				Queue, User                 string
				Memory, Containers, Granted int
			}
			data, err := os.ReadFile(filepath.Join(dir, "probes.json"))
			if err != nil || json.Unmarshal(data, &probes) != nil || len(probes) == 0 {
				t.Fatalf("no probes: %v", err)
			}
			for _, probe := range probes {
				s := scenario.Default()
				s.Snapshot, s.Trials, s.Allocators, s.Containers = dir, 2, []string{"sync"}, []int{probe.Containers}
				s.Apps = []scenario.App{{Queue: scenario.Names{probe.Queue}, User: scenario.Names{probe.User}, Memory: scenario.Memory(probe.Memory)}}
				if c.withConf {
					s.Conf = []string{filepath.Join(dir, "settings.txt")}
				}
				run, err := runScenario(t.Context(), s, runner.Options{})
				if err != nil {
					t.Fatal(err)
				}
				if got := run.Cells[0].Granted; got != probe.Granted || !strings.HasSuffix(c.name, run.Hadoop[:3]) {
					t.Errorf("%+v: the model of %s grants %d", probe, run.Hadoop, got)
				}
			}
		})
	}
}

func TestAStoredRunRepeatsWithoutItsFiles(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "snapshot", "testdata", "capacity-3.5"))); err != nil {
		t.Fatal(err)
	}
	run := func(s *scenario.Scenario) *results.Run {
		t.Helper()
		run, err := runScenario(t.Context(), s, runner.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return run
	}
	const common = "format: 1\ntrials: 2\nsnapshot: .\nconf: [settings.txt]\ncontainers: [100]\napps: [{queue: adhoc}]\n"
	var firsts []*results.Run
	for _, more := range []string{"", "sweep: {turnover: [0s, 1m]}\ndeadline: 1m", "variants: [{name: a}, {name: b, apps: [{queue: etl}]}]"} {
		s, err := scenario.Parse(filepath.Join(dir, "s.yaml"), []byte(common+more))
		if err != nil {
			t.Fatal(err)
		}
		firsts = append(firsts, run(s))
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	for _, first := range firsts {
		s, err := scenario.Parse("stored", []byte(first.Scenario))
		if err != nil {
			t.Fatal(err)
		}
		again := run(s)
		for i, cell := range first.Cells {
			if diff := cmp.Diff(cell.Summary, again.Cells[i].Summary); diff != "" || cell.Today != again.Cells[i].Today {
				t.Errorf("cell %d differs: %s\n%s", i, diff, first.Scenario)
			}
		}
	}
}

func TestFollowingAnApplicationOfTheSnapshot(t *testing.T) {
	s := scenario.Default()
	s.Snapshot, s.Trials = filepath.Join("..", "snapshot", "testdata", "capacity-3.4"), 1
	experiment, err := runner.Prepare(s)
	if err != nil {
		t.Fatal(err)
	}
	first := experiment.Cells[0]
	if _, err := first.Selecting(plan.Selection{App: "application_1_1"}); err == nil {
		t.Error("followed an application that is not there")
	}
	for index, want := range map[int]string{2: "10 of 30: user-limit", 4: "0 of 0: am-limit"} {
		selected, err := first.Selecting(plan.Selection{App: first.Loads[0].(resident.Load).Apps[index].ID})
		if err != nil {
			t.Fatal(err)
		}
		cell := first.On(selected)
		cells, err := runner.RunCells(t.Context(), []*runner.Cell{cell}, runner.Options{})
		if err != nil || cells[0].LimitedBy == nil {
			t.Fatalf("nothing limits it: %+v, %v", cells, err)
		}
		if got := fmt.Sprintf("%d of %d: %s", cells[0].Granted, cells[0].Requested, *cells[0].LimitedBy); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALoadThatCannotBeReplayedIsRefused(t *testing.T) {
	for resident, want := range map[string]string{
		"queue: gone": `there is no queue "gone"`,
		"queue: default, holds: [{memory: 100g, vcores: 1, nodes: [1, 1]}]": "node 1 carries more than its 131072 MB",
		"queue: default, holds: [{memory: 1g, vcores: 1, nodes: [3]}]":      "s.yaml:2: there is no node 3",
		"queue: default, holds: [{memory: 1g, vcores: 1, count: 3}]":        "list a node for each",
		"queue: default, holds: [{vcores: 1, nodes: [0]}]":                  "s.yaml:2: these containers need their memory",
		"queue: default, master: {memory: 1g, vcores: 1, nodes: [0, 1]}":    "a master runs on one node",
		"queue: default, asks: [{memory: 9g, vcores: 1}]":                   "a maximum allocation of 8192 MB",
	} {
		s, err := scenario.Parse("s.yaml", []byte("format: 1\nresidents: [{name: r, user: u, "+resident+"}]"))
		if err == nil {
			_, err = runner.Prepare(s)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", resident, err, want)
		}
	}
}

func TestResidentsStayWhereTheyAreDespiteACLsMappingsAndStoppedQueues(t *testing.T) {
	s, err := scenario.Parse("s.yaml", []byte(strings.ReplaceAll(`format: 1
trials: 1
nodes: [{count: 1, memory: 10g}]
containers: [10]
apps: [{user: me}]
residents: [{name: r, user: amy, queue: root.old, holds: [{memory: 4g, vcores: 1, nodes: [0]}]}]
settings:
  yarn.acl.enable: true
  cs.root.queues: default,old
  cs.root.default.capacity: 100
  cs.root.old.state: STOPPED
  cs.root.acl_submit_applications: me
  cs.root.acl_administer_queue: me
  cs.queue-mappings: "u:amy:default"
  cs.queue-mappings-override.enable: true`, "cs.", "yarn.scheduler.capacity.")))
	if err != nil {
		t.Fatal(err)
	}
	run, err := runScenario(t.Context(), s, runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := run.Cells[0].Granted; got != 6 {
		t.Errorf("granted %d containers beside 4 GB of 10, want 6", got)
	}
}
