//go:build hadoop

package hadoop_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"allocbench/bench"
	"allocbench/internal/hadoop"
	"allocbench/internal/settings"
)

var saveSnapshots = flag.Bool("save-snapshots", false, "rewrite internal/snapshot/testdata")

func TestSnapshotPredictsWhatANewApplicationGets(t *testing.T) {
	for _, release := range []string{"3.4", "3.5"} {
		for scheduler, words := range hadoop.BusySettings {
			name := scheduler + "-" + release
			t.Run(name, func(t *testing.T) {
				dir := t.TempDir()
				probes := hadoop.SaveBusyCluster(t, release, scheduler, dir)
				t.Logf("%+v", probes)
				lines := strings.NewReplacer("cs.", settings.CapacityPrefix, "fs.", settings.FairPrefix, " ", "\n").Replace(words) + "\n"
				if *saveSnapshots {
					save(t, dir, filepath.Join("..", "snapshot", "testdata", name), lines, probes)
				}
				for _, probe := range probes {
					s := bench.Default()
					s.Snapshot, s.Trials, s.Allocators = dir, 1, []string{"sync"}
					for _, line := range strings.Fields(lines) {
						// The ResourceManager's own dump gives all but the allocation file.
						if key, value, _ := strings.Cut(line, "="); strings.HasPrefix(key, settings.AllocationPrefix) {
							check(t, s.Set(key, value))
						}
					}
					for key, value := range map[string]any{"queue": probe.Queue, "user": probe.User, "container-memory": probe.Memory, "containers": probe.Containers} {
						check(t, s.Set(key, fmt.Sprint(value)))
					}
					run, err := bench.Run(t.Context(), s, bench.Options{})
					check(t, err)
					if got := run.Cells[0].Granted; got != probe.Granted {
						t.Errorf("%+v: the model grants %v", probe, got)
					}
				}
			})
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unread matches fields that nothing reads, and that either describe this machine or take most of the room.
var unread = regexp.MustCompile(`"(trackingUrl|amContainerLogs|\w+BuildVersion|resourceType|units)":"[^"]*",|` +
	`"attributes":\{\},|"maximumAllocation":9223372036854775807,"minimumAllocation":0,`)

// save keeps a snapshot, its settings and its probes for the tests that need no Java.
func save(t *testing.T, from, to, settings string, probes []hadoop.Probe) {
	outcome, err := json.Marshal(probes)
	check(t, err)
	files := map[string][]byte{"settings.txt": []byte(settings), "probes.json": []byte(strings.ReplaceAll(string(outcome), "},", "},\n") + "\n")}
	for _, name := range []string{"scheduler.json", "nodes.json", "apps.json", "info.json"} {
		reply, err := os.ReadFile(filepath.Join(from, name))
		check(t, err)
		files[name] = unread.ReplaceAll(reply, nil)
	}
	check(t, os.MkdirAll(to, 0o750))
	for name, content := range files {
		check(t, os.WriteFile(filepath.Join(to, name), content, 0o600))
	}
}
