package listed

import (
	"cmp"

	"allocbench/internal/reason"
	"allocbench/workloads"
)

// WithRequest changes what an application, and the rest of its group, asks for.
func (l Load) WithRequest(name string, change reason.RequestChange) Load {
	group := l.groupOf(name)
	l = l.withSpecs(group, func(s *workloads.Spec) {
		s.Size.Memory, s.Size.VCores, s.Queue = cmp.Or(change.Heap, s.Size.Memory), cmp.Or(change.VCores, s.Size.VCores), cmp.Or(change.Queue, s.Queue)
	})
	if change.Count > 0 {
		l.Groups[group].Containers = &change.Count
	}
	return l
}
