package replay

import (
	"allocbench/internal/doc"
	"allocbench/internal/replay"
)

// Trust is [Check], without its table unless details are wanted. It is empty if b is nil.
func Trust(b *replay.Baseline, queues []string, details bool) doc.Section {
	if b == nil {
		return doc.Section{}
	}
	section := Check(b, b.Error(queues))
	for i := range section.Blocks {
		if !details {
			section.Blocks[i].Table = nil
		}
	}
	return section
}
