package scheduler

import (
	"cmp"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// DeclaredExtras returns the resource types that v names beside memory and vcores.
func DeclaredExtras(v *settings.Values) []string {
	return slices.DeleteFunc(slices.Clone(settings.ResourceNames.Get(v)), func(name string) bool {
		return name == settings.Memory || name == settings.VCores
	})
}

// ResourceNames returns the name of each dimension of [cluster.Resources] that is in use.
func ResourceNames(extras cluster.Extras) []string {
	return append([]string{settings.Memory, settings.VCores}, extras[:min(len(extras), cluster.MaxExtras)]...)
}

// Count converts a quantity to the unit in which the resource is counted.
func Count(v *settings.Values, resource string, quantity settings.Quantity) int64 {
	if resource == settings.Memory {
		return quantity.In("Mi")
	}
	return quantity.In(settings.ResourceUnits.Get(v, resource))
}

// AllocationBounds returns the smallest and largest container, under either scheduler.
func AllocationBounds(v *settings.Values, extras cluster.Extras) (minimum, maximum cluster.Resources, err error) {
	least := [cluster.Dimensions]int64{int64(settings.MinimumAllocationMB.Get(v)), int64(settings.MinimumAllocationVCores.Get(v))}
	most := cluster.Unlimited().Array()
	most[0], most[1] = int64(settings.MaximumAllocationMB.Get(v)), int64(settings.MaximumAllocationVCores.Get(v))
	places := [cluster.Dimensions]input.Place{
		cmp.Or(settings.MaximumAllocationMB.Place(v), settings.MinimumAllocationMB.Place(v)),
		cmp.Or(settings.MaximumAllocationVCores.Place(v), settings.MinimumAllocationVCores.Place(v)),
	}
	for i, name := range ResourceNames(extras) {
		if settings.ResourceMinimum.IsSet(v, name) {
			least[i] = int64(settings.ResourceMinimum.Get(v, name))
		}
		if settings.ResourceMaximum.IsSet(v, name) {
			most[i] = Count(v, name, settings.ResourceMaximum.Get(v, name))
		}
		if least[i] > most[i] {
			at := cmp.Or(settings.ResourceMaximum.Place(v, name), settings.ResourceMinimum.Place(v, name), places[i])
			return minimum, maximum, at.Errorf(
				"the minimum allocation of %s, %d, is above the maximum, %d; lower the one or raise the other", name, least[i], most[i])
		}
	}
	return cluster.FromArray(least), cluster.FromArray(most), nil
}
