// Package outdir makes the folder for a command's files, and writes them safely.
package outdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"allocbench/internal/input"
)

const (
	// ResultsName is the stored run inside its folder.
	ResultsName = "results.json"
	// ReportName is the report inside a run's folder.
	ReportName = "report.html"
	// DefaultParent holds the folders of runs that name none.
	DefaultParent = "benchrun-out"
)

// New makes the folder for a run's files and proves that it can be written, so call it before any
// work. With out empty it is a new folder under DefaultParent, named after the run and the time.
// Otherwise it is out, which must not hold results already.
func New(out, name string, now time.Time) (string, error) {
	if out == "" {
		return newDefaultDir(name, now)
	}
	for _, earlier := range []string{ResultsName, ReportName} {
		if _, err := os.Lstat(filepath.Join(out, earlier)); err == nil {
			return "", input.Place{File: out}.Errorf("already holds %s, which is never overwritten; give --out a new folder", earlier)
		}
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return "", unwritable(out, err)
	}
	probe, err := os.CreateTemp(out, ".probe-*")
	if err != nil {
		return "", unwritable(out, err)
	}
	return out, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func newDefaultDir(name string, now time.Time) (string, error) {
	if err := os.MkdirAll(DefaultParent, 0o777); err != nil {
		return "", unwritable(DefaultParent, err)
	}
	base := filepath.Join(DefaultParent, now.Format("20060102-150405")+"-"+slug(name))
	for dir, n := base, 2; ; dir, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		err := os.Mkdir(dir, 0o777)
		if err == nil {
			return dir, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", unwritable(DefaultParent, err)
		}
	}
}

func unwritable(dir string, err error) error {
	return fmt.Errorf("%w; give --out a folder that can be written", input.FileError(dir, err))
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// slug turns any text into a short name that is safe in a path on every system.
func slug(text string) string {
	const longest = 48
	short := notInSlug.ReplaceAllString(strings.ToLower(text), "-")
	if short = strings.Trim(short[:min(len(short), longest)], "-"); short == "" {
		return "run"
	}
	return short
}

// WriteFile writes a file atomically: path holds either what it held before or all of the new content.
func WriteFile(path string, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d.tmp", filepath.Base(path), os.Getpid()))
	file, err := os.Create(temporary)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", path, err), os.Remove(temporary))
	}
	return nil
}
