package results_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"

	"allocbench/results"
)

// The files in testdata/format-1 came from real runs, by the command that each records. They stand
// for results that users have kept, so they must never be regenerated.
func TestFormat1OpensForEver(t *testing.T) {
	for name, shows := range map[string]string{
		"published": "queue-max: 71 of 100",
		"livelock":  "2 containers killed every",
		"jobs":      "0 of 1",
		"trace":     "Waits per queue",
		"explain":   "Why app1 waits",
		"tune":      "changing 1 setting",
		"sweep":     "was refused",
		"steady":    "Steady throughput",
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "format-1", name+".json")
			run, err := results.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			if text := printed(t, run, results.Table); !strings.Contains(text, shows) {
				t.Errorf("want %q in:\n%s", shows, text)
			}
			stored, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkKept(t, name, gjson.ParseBytes(stored), gjson.Parse(printed(t, run, results.JSON)))
		})
	}
}

// checkKept fails if a stored field is gone or means something else now. New fields are welcome.
func checkKept(t *testing.T, path string, stored, now gjson.Result) {
	t.Helper()
	switch {
	case stored.IsObject():
		fields := now.Map()
		for key, value := range stored.Map() {
			checkKept(t, path+"."+key, value, fields[key])
		}
	case stored.IsArray():
		for i, value := range stored.Array() {
			checkKept(t, path+"."+strconv.Itoa(i), value, now.Get(strconv.Itoa(i)))
		}
	case path == "trace.cells.0.requested" || path == "trace.cells.0.granted": // they were stored as 0, and are now counted
	case stored.Type != now.Type || stored.Str != now.Str || !cmp.Equal(stored.Num, now.Num, cmpopts.EquateApprox(1e-9, 1e-12)):
		t.Errorf("%s was %s and is now %s", path, stored.Raw, now.Raw)
	}
}
