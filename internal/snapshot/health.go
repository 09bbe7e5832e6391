package snapshot

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/snapshot/reply"
)

// NoNodesError says that the scheduler had no node when the snapshot was taken.
type NoNodesError struct {
	Absent  []string // phrases such as "2 nodes are UNHEALTHY (disks are too full)"
	Waiting []string // the IDs of the applications in the scheduler
}

func (e *NoNodesError) Error() string {
	if len(e.Absent) == 0 {
		return "lists no running node"
	}
	return "lists no running node: " + strings.Join(e.Absent, "; ")
}

// healthReports give the words for a node's health report, which itself names paths and can hold
// anything that a health script prints. The first match counts.
var healthReports = []struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`(?i)usable space|(disk|space).*(threshold|full)`),
		"disks are too full; see yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage"},
	{regexp.MustCompile(`(?i)(local|log)-dirs`), "local or log directories are full or have failed"},
	{regexp.MustCompile(`(?i)health script timed out`), "the health script timed out"},
	{regexp.MustCompile(`(?m)^ERROR`), "the health script reports an error"},
	{regexp.MustCompile(`(?i)container executor`), "the container executor is misconfigured"},
	{regexp.MustCompile(``), "see healthReport in nodes.json"},
}

var nodeStates = []string{"NEW", "UNHEALTHY", "DECOMMISSIONING", "DECOMMISSIONED", "LOST", "REBOOTED", "SHUTDOWN"}

// describeAbsent counts the nodes that take no containers, by state and reason.
func describeAbsent(nodes []reply.Object) (phrases []string) {
	counts := map[string]int{}
	for _, entry := range nodes {
		state := entry.Text("state")
		if !slices.Contains(nodeStates, state) {
			state = "without resources"
		}
		for _, report := range healthReports {
			if state == "UNHEALTHY" && report.pattern.MatchString(entry.Text("healthReport")) {
				state += " (" + report.words + ")"
			}
		}
		counts[state]++
	}
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		verb := "are"
		if counts[state] == 1 {
			verb = "is"
		}
		phrases = append(phrases, fmt.Sprintf("%s %s %s", doc.Plural(counts[state], "node"), verb, state))
	}
	return phrases
}
