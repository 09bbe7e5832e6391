//go:build hadoop

package conform

import (
	"slices"
	"testing"

	"allocbench/internal/settings"
)

// TestAShortPassOnHadoop takes the cases that share a process with the first, to start only two.
func TestAShortPassOnHadoop(t *testing.T) {
	cases := capacityFamily.Cases(settings.DefaultVersion, 1, 60)
	process := cases[0].process()
	cases = slices.DeleteFunc(cases, func(c Case) bool { return c.process() != process })
	cases = append(cases, asyncFamily.Cases(settings.DefaultVersion, 2, 3)...)
	report, err := Run(t.Context(), cases, Options{})
	must(t, err)
	if err := report.Err(); err != nil {
		t.Errorf("%v: %s", err, compactJSON(report.Failures))
	}
	for _, family := range report.Families {
		if family.Grants == 0 {
			t.Errorf("Hadoop granted nothing in %d cases of the family %s", family.Cases, family.Name)
		}
	}
}
