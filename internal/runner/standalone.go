package runner

import (
	"slices"

	"allocbench/internal/scenario"
)

// standalone returns the scenario with what its configuration files and snapshot held written in, so
// that a stored run can be repeated after they have changed. It leaves them as paths if a sweep
// changes what is read from them, or if the result would be too large to read back.
func (e *Experiment) standalone() []byte {
	s := *e.Scenario
	s.Variants, s.Hadoop = slices.Clone(s.Variants), e.Cells[0].Hadoop // a snapshot may have supplied it
	readsFiles := func(c scenario.Config) bool { return len(c.Conf) > 0 || c.Snapshot != "" }
	whole := !slices.ContainsFunc(s.Sweep, func(a scenario.Axis) bool { return slices.Contains([]string{"conf", "snapshot", "hadoop"}, a.Key) })
	if len(s.Variants) == 0 && readsFiles(s.Config) {
		whole = whole && e.inline(&s.Config, "", s.Hadoop)
	}
	for i := range s.Variants {
		if v := &s.Variants[i]; readsFiles(s.Config) || readsFiles(v.Config) {
			whole = whole && e.inline(&v.Config, v.Name, s.Hadoop)
		}
	}
	s.Conf, s.Snapshot = nil, ""
	file, err := s.YAML()
	if !whole || err != nil || len(file) > scenario.MaxFileSize {
		file, _ = e.Scenario.YAML() // Prepare has written it once already
	}
	return file
}

// inline puts what a variant's cells read into its configuration, if they all read the same.
func (e *Experiment) inline(into *scenario.Config, variant, hadoop string) bool {
	cells := slices.DeleteFunc(slices.Clone(e.Cells), func(c *Cell) bool { return c.Variant != variant })
	first := cells[0]
	if variant != "" && first.Scenario.MakesUpLoad() ||
		slices.ContainsFunc(cells, func(c *Cell) bool { return c.Hadoop != hadoop || !slices.Equal(c.Read, first.Read) }) {
		return false
	}
	first.Inline(into)
	return true
}
