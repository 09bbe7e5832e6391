package outdir_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"allocbench/internal/input"
	"allocbench/internal/outdir"
	"allocbench/internal/resultstest"
)

func TestEarlierResultsAreNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	now := time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, want := range []string{"20270102-030405-my-run", "20270102-030405-my-run-2"} {
		if dir, err := outdir.New("", "../My run!", now); err != nil || dir != filepath.Join("benchrun-out", want) {
			t.Errorf("got %q, %v; want %s", dir, err, want)
		}
	}
	dir, err := outdir.New(filepath.Join("a", "b"), "x", now)
	if err != nil {
		t.Fatal(err)
	}
	if err := resultstest.Run().Save(dir); err != nil {
		t.Fatal(err)
	}
	if _, err := outdir.New(dir, "x", now); !input.IsError(err) || !strings.Contains(err.Error(), "never overwritten") {
		t.Errorf("a folder with results: %v", err)
	}
	if _, err := outdir.New(filepath.Join(dir, outdir.ResultsName, "c"), "x", now); !input.IsError(err) || !strings.Contains(err.Error(), "--out") {
		t.Errorf("a folder that cannot be made: %v", err)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path, full := filepath.Join(dir, "file"), errors.New("disk full")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := outdir.WriteFile(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return full
	})
	content, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, full) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, files %v", err, content, entries)
	}
}
