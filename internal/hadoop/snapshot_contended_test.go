//go:build hadoop

package hadoop_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"allocbench/internal/explain"
	"allocbench/internal/hadoop"
	"allocbench/internal/record"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
	"allocbench/internal/snapshot"
)

var (
	snapshotCount = flag.Int("snapshots", 8, "how many snapshots of contended clusters to take under each scheduler")
	snapshotSeed  = flag.Uint64("snapshot-seed", 1, "the seed of those clusters")
	keepSnapshots = flag.String("keep-snapshots", "", "a folder in which to leave them")
)

const snapshotsPerCluster = 4

// tally counts outcomes by name.
type tally map[string]int

func TestContendedSnapshots(t *testing.T) {
	for number, batch := range []struct {
		queues, release string
		share           int // of a scheduler's snapshots, in halves
	}{{"fair", "3.4", 2}, {"capacity", "3.4", 1}, {"capacity-dominant", "3.5", 1}} {
		t.Run(batch.queues, func(t *testing.T) {
			launcher, counts := &hadoop.Launcher{LockStep: true}, tally{}
			defer launcher.Close()
			for i := 0; i*snapshotsPerCluster < *snapshotCount*batch.share/2; i++ {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					random := rand.New(rand.NewPCG(*snapshotSeed, uint64(number)<<32+uint64(i)))
					actual := hadoop.NewContended(t, launcher, batch.release, hadoop.RandomQueues[batch.queues](random), random)
					for step := range snapshotsPerCluster {
						actual.Churn()
						s := scenario.Default()
						s.Snapshot, s.Allocators = snapshotFolder(t, step), []string{record.Sync}
						// Every other snapshot of the Capacity Scheduler has only the replies to go by.
						if conf := actual.Save(s.Snapshot); batch.queues == "fair" || step%2 == 0 {
							s.Conf = []string{conf}
						}
						counts["snapshots"]++
						compareVerdicts(t, s, counts)
						applyAdvice(t, s, actual, counts)
					}
				})
			}
			for _, name := range slices.Sorted(maps.Keys(counts)) {
				t.Logf("%5d %s", counts[name], name)
			}
		})
	}
}

func snapshotFolder(t *testing.T, step int) string {
	if *keepSnapshots == "" {
		return t.TempDir()
	}
	dir := filepath.Join(*keepSnapshots, t.Name(), fmt.Sprint(step))
	check(t, os.MkdirAll(dir, 0o750))
	return dir
}

func appsIn(t *testing.T, dir string) map[string]snapshot.App {
	saved, err := snapshot.Read(nil, dir)
	check(t, err)
	apps := map[string]snapshot.App{}
	for _, app := range saved.Apps {
		apps[app.ID] = app
	}
	return apps
}

func compareVerdicts(t *testing.T, s *scenario.Scenario, counts tally) {
	asked := *s
	asked.AskAbout("")
	experiment, err := runner.Prepare(&asked)
	check(t, err)
	verdicts, err := explain.FirstVerdicts(t.Context(), experiment.Cells[0])
	check(t, err)
	for id, app := range appsIn(t, s.Snapshot) {
		switch app.Reported {
		case "":
		case verdicts[id]:
			counts["verdicts agree on "+string(app.Reported)]++
		default:
			counts[fmt.Sprintf("verdicts differ: %s reported, %q found", app.Reported, verdicts[id])]++
			t.Errorf("%s: %s is reported as held by %s, and the model finds %q", s.Snapshot, id, app.Reported, verdicts[id])
		}
	}
}

// applyAdvice makes the first change that is said to start an application, and that a refresh can apply.
func applyAdvice(t *testing.T, s *scenario.Scenario, actual *hadoop.Contended, counts tally) {
	explainer, err := explain.New(s, explain.Request{})
	check(t, err)
	run, err := explainer.Run(t.Context(), runner.Options{})
	check(t, err)
	before := appsIn(t, s.Snapshot)
	for _, advice := range run.Advice {
		if advice.Restart || advice.After.NotStarted > 0 || len(before[advice.For].Holding) > 0 {
			continue
		}
		changes := map[string]string{}
		for _, setting := range advice.Settings {
			changes[setting.Key] = setting.Value
		}
		if !actual.Refresh(changes) {
			counts["advice passed over, as it needs another process"]++
			continue
		}
		after := t.TempDir()
		if actual.Save(after); len(appsIn(t, after)[advice.For].Holding) > 0 {
			counts["advice starts the application"]++
		} else {
			counts["advice fails"]++
			t.Errorf("%s: %v was to start %s, and does not", s.Snapshot, changes, advice.For)
		}
		return
	}
}
