package explain

import (
	"fmt"
	"strings"

	"allocbench/internal/reason"
	"allocbench/internal/runner"
	"allocbench/internal/scenario"
)

func apply(cell *runner.Cell, app string, edits []reason.Edit) (*runner.Cell, error) {
	var changes []scenario.Setting
	allocator := cell.Allocator
	for _, e := range edits {
		switch {
		case e.Heap > 0:
			cell = cell.On(cell.WithListed(cell.Listed.WithHeap(app, e.Heap)))
		case e.Allocator != "":
			allocator = e.Allocator
		default:
			changes = append(changes, scenario.Setting{Key: e.Key, Value: e.To})
		}
	}
	changed, err := cell.With(changes...)
	changed.Allocator = allocator
	return changed, err
}

// summary names edits by the last part of their keys: "user-limit-factor 4 (now 1)".
func summary(edits []reason.Edit) string {
	var parts []string
	for _, e := range edits {
		parts = append(parts, fmt.Sprintf("%s %s (now %s)", shortKey(e.Key), e.To, e.From))
	}
	return strings.Join(parts, " and ")
}

// shortKey drops what Hadoop's long keys have in common, but keeps enough to tell them apart.
func shortKey(key string) string {
	parts := strings.Split(key, ".")
	switch last := parts[len(parts)-1]; {
	case !strings.HasPrefix(key, "yarn.") && !strings.HasPrefix(key, "fair."):
		return key
	case strings.HasPrefix(last, "enable") || last == "preemption":
		return parts[len(parts)-2] + "." + last
	default:
		return last
	}
}
