package listed

import (
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/driver"
	"allocbench/internal/driver/drivers"
	"allocbench/internal/load"
	"allocbench/internal/reason"
	"allocbench/internal/scenario"
	"allocbench/internal/settings"
	"allocbench/workloads"
)

// Len counts the applications.
func (l Load) Len() (count int) {
	for _, g := range l.Groups {
		count += len(g.Specs)
	}
	return count
}

// Measured returns the applications that are timed one by one, and Background the others.
func (l Load) Measured() Load   { return l.without(true) }
func (l Load) Background() Load { return l.without(false) }

func (l Load) without(background bool) Load {
	l.Groups = slices.DeleteFunc(slices.Clone(l.Groups), func(g Group) bool { return g.Background == background })
	return l
}

// Reads reports whether a key is no driver's own, or is that of a driver in use.
func (l Load) Reads(key string) bool {
	readers := drivers.Reading(key)
	return len(readers) == 0 || slices.ContainsFunc(l.Groups, func(g Group) bool { return slices.Contains(readers, g.Driver) })
}

// Has reports whether an application has this name.
func (l Load) Has(name string) bool { return l.groupOf(name) >= 0 }

func (l Load) groupOf(name string) int {
	return slices.IndexFunc(l.Groups, func(g Group) bool {
		return slices.ContainsFunc(g.Specs, func(s workloads.Spec) bool { return s.Name == name })
	})
}

// Request is what one application asks for in a task container, with its driver and the settings as it sees them.
type Request struct {
	reason.Request
	Driver   driver.Driver
	Settings *settings.Values
}

// Request returns false if no application has the name.
func (l Load) Request(name string, on *load.Cluster) (Request, bool) {
	i := l.groupOf(name)
	if i < 0 {
		return Request{}, false
	}
	group, shape, err := l.resolve(&l.Groups[i], on)
	return Request{shape.Request, l.Groups[i].driver(), group.Settings}, err == nil
}

// Unsettled returns a setting that nobody gave and that a measured application's figures depend on, with its two ends.
func (l Load) Unsettled(on *load.Cluster) *scenario.Axis {
	for _, g := range l.Measured().Groups {
		if _, shape, err := l.resolve(&g, on); err == nil && shape.Unsettled != nil {
			return shape.Unsettled
		}
	}
	return nil
}

// Without drops the measured applications' own values for a key, so that the common one applies.
func (l Load) Without(key string) Load {
	l.Groups = slices.Clone(l.Groups)
	for i := range l.Groups {
		if g := &l.Groups[i]; !g.Background {
			g.Settings = g.Settings.Without(key)
		}
	}
	return l
}

// WithHeap gives an application, and the rest of its group, another [reason.Request.Heap].
func (l Load) WithHeap(name string, heap cluster.MB) Load {
	return l.withSpecs(l.groupOf(name), func(s *workloads.Spec) { s.Size.Memory = heap })
}

// NeverEnding keeps a lone application without jobs for ever, if it could otherwise end before its last
// container came, which would then have no time.
func (l Load) NeverEnding() Load {
	measured := l.Measured()
	if measured.Len() != 1 || len(measured.Groups[0].Jobs) > 0 || !measured.Groups[0].driver().Traits().StartsEarly {
		return l
	}
	return l.withSpecs(l.groupOf(measured.Groups[0].Specs[0].Name), func(s *workloads.Spec) { s.Sleep = workloads.Never })
}

func (l Load) withSpecs(group int, edit func(*workloads.Spec)) Load {
	l.Groups = slices.Clone(l.Groups)
	specs := slices.Clone(l.Groups[group].Specs)
	for i := range specs {
		edit(&specs[i])
	}
	l.Groups[group].Specs = specs
	return l
}
