//go:build hadoop

package tune

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"allocbench/bench"
	"allocbench/internal/record"
	"allocbench/internal/settings"
	"allocbench/results"
)

func TestVerifySetsTheAdviceBesideARealResourceManager(t *testing.T) {
	// A refresh changes this key, so one ResourceManager serves both settings.
	tn := tuner(t, Request{Verify: true, Keys: []string{settings.OffSwitchPerHeartbeat.Name()}}, "containers", "12", "sleep", "0", "trials", "1")
	run, err := tn.Run(t.Context(), bench.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cell := func(name string, target record.Target) record.Cell {
		i := slices.IndexFunc(run.Cells, func(c record.Cell) bool { return c.Variant == name && c.Target == target })
		if i < 0 || run.Cells[i].FullAllocation == nil {
			t.Fatalf("the %s settings have no full allocation on %s", name, target)
		}
		return run.Cells[i]
	}
	for _, name := range []string{presentName, recommendedName} {
		model, real := cell(name, record.Model), cell(name, record.Hadoop)
		if real.Hadoop == "" || real.Trials[0].Seed != model.Trials[0].Seed {
			t.Errorf("%s: Hadoop %q did not run the model's trials", name, real.Hadoop)
		}
	}
	// At three containers a second, the present settings take over 3 s.
	before, after := cell(presentName, record.Hadoop).FullAllocation.Mean, cell(recommendedName, record.Hadoop).FullAllocation.Mean
	if before < 3 || after > before/2 {
		t.Errorf("on Hadoop the advice takes %.2f s to %.2f s", before, after)
	}
	var text strings.Builder
	if err := run.Write(&text, results.Table); err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(text.String(), "On a real ResourceManager")
	if rows := regexp.MustCompile(`(?m)^(present|recommended) +\S+ m?s +\S+ m?s +\S+%$`).FindAllString(section, -1); len(rows) != 2 {
		t.Errorf("want the model, Hadoop and the error for both settings in:\n%s", &text)
	}
}
