package conform

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"allocbench/internal/settings"
)

func (c Case) topQueues() []string { return strings.Split(c.Config[settings.Queues.Name("root")], ",") }

// afterRefresh returns the root's children in the order of a Java HashMap, in which a refresh leaves
// them and which then breaks their ties. A fresh process, like the model, keeps the listed order.
func (c Case) afterRefresh() []string {
	prefix := ""
	if version, _ := settings.ParseVersion(c.Hadoop); version.Release().RepeatedLeafNames {
		prefix = "root."
	}
	names, buckets := c.topQueues(), uint32(16)
	for len(names) > int(buckets)*3/4 {
		buckets *= 2
	}
	bucket := func(name string) (hash uint32) {
		for _, unit := range utf16.Encode([]rune(prefix + name)) {
			hash = 31*hash + uint32(unit)
		}
		return (hash ^ hash>>16) % buckets
	}
	return slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return cmp.Compare(bucket(a), bucket(b)) })
}

// mayDifferByRefresh reports whether the model misses a grant that reusing a process could explain.
func (t Transcript) mayDifferByRefresh() bool {
	if family, _ := t.family(); family != capacityFamily || slices.Equal(t.afterRefresh(), t.topQueues()) {
		return false
	}
	model, err := t.OnModel()
	return err == nil && EveryGrant(t.Outcome, model) != nil
}
