package results_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"

	"allocbench/internal/input"
	"allocbench/internal/outdir"
	"allocbench/internal/resultstest"
	"allocbench/results"
)

func TestARunSurvivesStorage(t *testing.T) {
	for name, run := range resultstest.Runs() {
		dir := t.TempDir()
		if err := run.Save(dir); err != nil {
			t.Fatal(err)
		}
		loaded, err := results.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		if printed(t, loaded, results.JSON) != printed(t, run, results.JSON) {
			t.Errorf("%s:\n%s", name, cmp.Diff(run, loaded, cmpopts.EquateEmpty()))
		}
	}
}

func TestJSONHasThePublicShape(t *testing.T) {
	text := printed(t, resultstest.Runs()["published"], results.JSON)
	for path, want := range map[string]string{
		"format": "1", "cells.0.target": `"model"`, "cells.0.allocator": `"sync"`, "cells.0.limited_by": "null",
		"cells.0.full_allocation_s.@keys": `["n","mean","stdev","p50","p95","p99"]`, "cells.0.runtime_s.n": "10",
		"cells.4.requested": "100", "cells.4.granted": "71", "cells.4.limited_by": `"queue-max"`, "cells.4.full_allocation_s": "null",
		"cells.4.apps.0.{name,queue,granted,held,killed}": `{"name":"app1","queue":"root.default","granted":71,"held":71,"killed":0}`,
	} {
		if got := gjson.Get(text, path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	for _, path := range []string{"cells.0.published_s", "cells.0.grants_per_s", "cells.0.apps.0.first_grant_s"} {
		if gjson.Get(text, path).Float() <= 0 {
			t.Errorf("%s is %s", path, gjson.Get(text, path).Raw)
		}
	}
}

func load(t *testing.T, content string) (*results.Run, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.json")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return results.Load(path)
}

func TestLoadSaysWhatIsWrong(t *testing.T) {
	for content, want := range map[string]string{
		"":                "r.json: not a run's results",
		"<!doctype html>": "r.json: not a run's results",
		`{"format": 1, "cells": [{"trials": [{"elapsed_s": 1e300}]}]}`: "r.json: damaged: no run records a figure such as 1e+300",
		`{"name": "x"}`:                                    `r.json: has no "format"`,
		`{"format": 2, "cells": "new"}`:                    "r.json: has format 2, and this benchrun reads up to format 1",
		"{\"format\": 1,\n\"cells\": [":                    "r.json:2: damaged or cut short",
		"{\"format\": 1,\n\n\"cells\": 3}":                 "r.json:3: cells cannot be a JSON number",
		`{"format": 1, "x": ` + strings.Repeat("[", 20000): "exceeded max depth",
	} {
		if _, err := load(t, content); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", content, err, want)
		}
	}
	if _, err := results.Load(t.TempDir()); !input.IsError(err) || !strings.Contains(err.Error(), outdir.ResultsName) {
		t.Errorf("an empty folder: %v", err)
	}
}

func TestLoadReadsWhatAnEditorSaved(t *testing.T) {
	run := resultstest.Runs()["latency"]
	loaded, err := load(t, "\ufeff"+strings.ReplaceAll(printed(t, run, results.JSON), "\n", "\r\n"))
	if err != nil || printed(t, loaded, results.Table) != printed(t, run, results.Table) {
		t.Errorf("a byte order mark and CRLF changed the result: %v", err)
	}
}
