package tune

import (
	"slices"
	"strings"
	"testing"

	"allocbench/internal/settings"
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
		version, err := settings.ParseVersion(c.version)
		if err != nil {
			t.Fatal(err)
		}
		i := slices.IndexFunc(defects, func(d defect) bool { return strings.HasPrefix(d.jira, c.jira) })
		if got := defects[i].fixedBy(version); got != c.fixed {
			t.Errorf("%s fixed in %s: %v, want %v", c.jira, c.version, got, c.fixed)
		}
	}
}
