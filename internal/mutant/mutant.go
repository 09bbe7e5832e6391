// Package mutant checks that tests can fail: it breaks the code on purpose and runs them. The break
// is laid over the source for one build, so no file changes and the product carries no switch for it.
package mutant

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Mutant is one deliberate fault.
type Mutant struct {
	Name     string
	File     string // relative to the package under test
	Old, New string // Old must occur exactly once
	// Also is a change to another file, for a rule that a short cut would otherwise still apply.
	Also *Mutant
}

// Kill checks that each mutant makes `go test args...` fail in the current package. Under -short it checks
// only that each still applies to the source.
func Kill(t *testing.T, mutants []Mutant, args ...string) {
	for _, m := range mutants {
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			overlay := m.overlay(t)
			if testing.Short() {
				return
			}
			command := exec.Command("go", append([]string{"test", "-count=1", "-failfast", "-vet=off", "-overlay", overlay}, args...)...)
			output, err := command.CombinedOutput()
			switch {
			case err == nil:
				t.Errorf("the tests pass with %q changed to %q in %s", m.Old, m.New, m.File)
			case strings.Contains(string(output), "[build failed]") || strings.Contains(string(output), "[setup failed]"):
				t.Errorf("the mutant does not build:\n%s", output)
			}
		})
	}
}

func (m Mutant) overlay(t *testing.T) string {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	replace := map[string]string{}
	for change := &m; change != nil; change = change.Also {
		path, err := filepath.Abs(change.File)
		must(err)
		source, err := os.ReadFile(path)
		must(err)
		if n := strings.Count(string(source), change.Old); n != 1 {
			t.Fatalf("%q occurs %d times in %s, not once", change.Old, n, change.File)
		}
		replace[path] = filepath.Join(t.TempDir(), filepath.Base(path))
		must(os.WriteFile(replace[path], []byte(strings.Replace(string(source), change.Old, change.New, 1)), 0o600))
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	must(err)
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	must(os.WriteFile(overlay, text, 0o600))
	return overlay
}
