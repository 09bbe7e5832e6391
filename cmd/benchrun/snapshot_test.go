package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// TestSnapshotScripts runs testdata/snapshot in a copy of the replies that real ResourceManagers gave.
func TestSnapshotScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/snapshot",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": expectJSON, "results-scenario": storedScenario},
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(checkout, "internal", "snapshot", "testdata")))
		},
	})
}

// storedScenario writes the scenario that a results file holds to another file.
func storedScenario(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(gjson.Get(ts.ReadFile(args[0]), "scenario").String()), 0o600))
}
