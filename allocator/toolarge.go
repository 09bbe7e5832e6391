package allocator

import (
	"allocbench/allocator/cluster"
	"allocbench/internal/policy/reason"
)

// TooLarge is the refusal of a container above the maximum allocation.
func TooLarge(extras cluster.Extras, size, maximum cluster.Resources) *cluster.Refusal {
	return &cluster.Refusal{Cause: cluster.MaxAllocation, Reason: reason.TooLarge, Size: size, Maximum: maximum, Extras: extras}
}
