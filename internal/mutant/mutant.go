// Package mutant checks that tests can fail: it breaks the code on purpose and runs them. The break
// is laid over the source for one build, so no file changes and the product carries no switch for it.
package mutant

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Mutant is one deliberate fault. Old is matched by its tokens, in any file of the package and under
// any renaming of its identifiers. New follows that renaming, so it should use no other identifiers.
type Mutant struct {
	Name     string
	Dir      string // of the package to break, relative to the one under test
	Old, New string
	// Also is a second change to the package, for a rule that a short cut would otherwise still apply.
	Also *Mutant
}

// Kill checks that each mutant makes `go test args...` fail in the current package. Under -short it checks
// only that each applies to the source and passes the type checker.
func Kill(t *testing.T, mutants []Mutant, args ...string) {
	packages := map[string]*source{}
	for _, m := range mutants {
		if packages[m.Dir] == nil {
			packages[m.Dir] = load(t, m.Dir)
		}
		t.Run(m.Name, func(t *testing.T) {
			overlay := packages[m.Dir].mutate(t, &m)
			if testing.Short() {
				return
			}
			t.Parallel()
			command := exec.Command("go", append([]string{"test", "-count=1", "-failfast", "-vet=off", "-overlay", overlay}, args...)...)
			output, err := command.CombinedOutput()
			switch {
			case err == nil:
				t.Errorf("the tests pass with %q changed to %q in %s", m.Old, m.New, m.Dir)
			case strings.Contains(string(output), "[build failed]") || strings.Contains(string(output), "[setup failed]"):
				t.Errorf("the mutant does not build:\n%s", output)
			}
		})
	}
}

// source is one package's files by path, with the means to type-check them.
type source struct {
	files   map[string]string
	imports types.Importer
}

func load(t *testing.T, dir string) *source {
	const format = `{{if .DepOnly}}{{.ImportPath}}={{.Export}}{{else}}{{range .GoFiles}}={{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", format, "./"+dir).Output()
	must(t, err)
	s, compiled := &source{files: map[string]string{}}, map[string]string{}
	for line := range strings.SplitSeq(strings.TrimSpace(string(listing)), "\n") {
		if dependency, path, _ := strings.Cut(line, "="); dependency != "" {
			compiled[dependency] = path
		} else {
			text, err := os.ReadFile(path)
			must(t, err)
			s.files[path] = string(text)
		}
	}
	s.imports = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	return s
}

// mutate applies a mutant, type-checks the result, and returns a file for go's -overlay flag.
func (s *source) mutate(t *testing.T, m *Mutant) string {
	files, replace := maps.Clone(s.files), map[string]string{}
	for ; m != nil; m = m.Also {
		path, err := rewrite(files, m.Old, m.New)
		must(t, err)
		replace[path] = filepath.Join(t.TempDir(), filepath.Base(path))
		must(t, os.WriteFile(replace[path], []byte(files[path]), 0o600))
	}
	var trees []*ast.File
	positions := token.NewFileSet()
	for path, text := range files {
		tree, err := parser.ParseFile(positions, path, text, parser.SkipObjectResolution)
		must(t, err)
		trees = append(trees, tree)
	}
	_, err := (&types.Config{Importer: s.imports}).Check("mutant", positions, trees, nil)
	must(t, err)
	text, err := json.Marshal(map[string]any{"Replace": replace})
	must(t, err)
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	must(t, os.WriteFile(overlay, text, 0o600))
	return overlay
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
