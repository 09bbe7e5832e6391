package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestSnapshotScripts runs testdata/snapshot in a copy of the replies that real ResourceManagers gave.
func TestSnapshotScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/snapshot",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": expectJSON},
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(checkout, "internal", "snapshot", "testdata")))
		},
	})
}
