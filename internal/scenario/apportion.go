package scenario

import (
	"slices"

	"allocbench/internal/input"
	"allocbench/internal/strictyaml"
)

// scaleGroups is --nodes for several groups, which keep their proportions.
func scaleGroups(groups []NodeGroup, value string, at input.Place) error {
	var all NodeGroup
	if err := strictyaml.Set(&all, "count", value, at); err != nil {
		return err
	}
	if all.Count < len(groups) {
		return at.Errorf("the scenario has %d groups of nodes, and each keeps at least one; give %[1]d or more", len(groups))
	}
	counts := make([]int, len(groups))
	for i, group := range groups {
		if counts[i] = group.Count; group.Count == 0 {
			return group.PlaceOf().Errorf("this group of nodes needs a count")
		}
	}
	for i, count := range Apportion(counts, all.Count) {
		groups[i].Count = count
		groups[i].SetPlace("count", at)
	}
	return nil
}

// Apportion divides total among groups in proportion to their counts, with at least one each. No group
// shrinks as total grows, and the sum of the counts gives the counts back. This is Sainte-Laguë's method.
func Apportion(counts []int, total int) []int {
	shares := slices.Repeat([]int{1}, len(counts))
	for range total - len(counts) {
		next := 0
		for i := range counts {
			if counts[i]*(2*shares[next]+1) > counts[next]*(2*shares[i]+1) {
				next = i
			}
		}
		shares[next]++
	}
	return shares
}
