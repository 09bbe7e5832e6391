package releases

import (
	"slices"
	"strings"
	"testing"
)

func TestDefectsByRelease(t *testing.T) {
	for _, c := range []struct {
		version, jira string
		fixed         bool
	}{
		{"3.3.1", "YARN-10178", false},
		{"3.3.2", "YARN-10178", true},
		{"3.3", "YARN-10178", false},
		{"3.4", "YARN-10178", true},
		{"2.10.2", "YARN-8127", true},
		{"3.0.3", "YARN-8127", false}, // a later line than the first fix, but branched before it
		{"3.2", "YARN-8127", true},
		{"3.4.1", "YARN-10058", false},
		{"3.5", "YARN-10058", true},
	} {
		version, err := Parse(c.version)
		if err != nil {
			t.Fatal(err)
		}
		lacks := slices.ContainsFunc(version.AsyncDefects(), func(d Defect) bool { return strings.HasPrefix(d.JIRA, c.jira) })
		if got := !lacks; got != c.fixed {
			t.Errorf("%s fixed in %s: %v, want %v", c.jira, c.version, got, c.fixed)
		}
	}
}

func TestPatchAndVendorRowsChangeOnlyTheirOwnReleases(t *testing.T) {
	vendor := exact(3, 3, 6)
	vendor.vendor = "acme-7"
	weights := func(r *Release) { r.Weights = true }
	original := table
	t.Cleanup(func() { table = original })
	table = append(slices.Insert(slices.Clone(table), 5, row{exact(3, 1, 4), Line(3, 1), weights}), row{vendor, exact(3, 3, 6), weights})
	for text, want := range map[string]bool{"3.1": false, "3.1.3": false, "3.1.4": true, "3.3.6": false, "ACME-7": true, "3.4": true} {
		version, err := Parse(text)
		if r := version.Release(); err != nil || r.Weights != want || !r.AbsoluteCapacities || !strings.EqualFold(version.String(), text) {
			t.Errorf("%s is %s with %+v, %v; want weights %v", text, version, r, err, want)
		}
	}
}
