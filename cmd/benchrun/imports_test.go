package main

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	const views = `internal/(view|doc)|allocbench/(results|plots)|tablewriter|gonum.org/v1/plot`
	for packages, barred := range map[string]string{
		"allocator/...":       views + `|internal/(settings|sim|record|policy/(capacity|fair))`,
		"internal/policy/...": views + `|internal/(settings|sim|record)`,
		"internal/sim/...":    views + `|internal/(settings|local|policy/(capacity|fair))`,
		"internal/local":      views + `|internal/(settings|policy/(capacity|fair))`,
		"internal/throughput": views + `|internal/(settings|policy/(capacity|fair))`,
		"internal/record":     views + `|internal/sim`,
		"internal/scenario":   views + `|internal/(plan|load|sim|hadoopconf)`,
		"internal/plan":       `internal/(runner|advice|explain)|allocbench/plots`,
	} {
		imports, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "allocbench/"+packages).Output()
		if found := regexp.MustCompile(barred).Find(imports); err != nil || found != nil {
			t.Errorf("%s imports %s, or %v", packages, found, err)
		}
	}
}
