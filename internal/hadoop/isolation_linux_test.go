//go:build hadoop

package hadoop

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"allocbench/workloads"
)

func TestOtherUsersAreKeptOut(t *testing.T) {
	t.Setenv("BENCHRUN_SHARED_LOOPBACK", "")
	l := &newTarget(t).Launcher
	l.LockStep = true
	s := open(t, l, Cluster{Settings: values(t, "3.4", heartbeatDriven), Nodes: equalNodes(1, 8192)})
	s.submit(workloads.Submission{Master: size(1024)})
	s.rounds(1)
	expect(t, "calls go both ways", s.news(), "A in root.default, A master on 0")

	ours, err := os.Readlink("/proc/self/ns/net")
	must(t, err)
	its, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", s.server.PID()))
	must(t, err)
	expect(t, "it shares our network", its == ours, false)

	folders, err := filepath.Glob(filepath.Join(os.TempDir(), "benchrun-hadoop-*"))
	must(t, err)
	expect(t, "folders", len(folders), 1)
	info, err := os.Stat(folders[0])
	must(t, err)
	expect(t, "its folder's mode", info.Mode().Perm(), 0o700)
}
