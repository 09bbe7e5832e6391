package tune

import (
	"fmt"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/settings"
)

// defectBlocks lists the known defects whose fix a Hadoop version lacks.
func defectBlocks(version settings.Version) []doc.Block {
	table := doc.NewTable("defect", "symptom", "fixed in")
	for _, d := range version.AsyncDefects() {
		table.Row(d.JIRA, d.Symptom, strings.ReplaceAll(strings.Trim(fmt.Sprint(d.FixedIn), "[]"), " ", ", "))
	}
	if len(table.Rows) == 0 {
		return []doc.Block{doc.Textf("Hadoop %s has the fix for every async defect that benchrun knows of.", version)}
	}
	name := version.String()
	if _, known := version.Patch(); !known {
		name += ".0"
	}
	return []doc.Block{
		doc.Textf("Hadoop %s lacks the fixes for these known async defects, which the model does not simulate. "+
			"Give your exact release with --hadoop. Vendors and the latest patch releases may carry some of the fixes.", name),
		table.Block(),
	}
}
