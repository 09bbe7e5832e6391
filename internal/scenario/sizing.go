package scenario

import (
	"cmp"
	"slices"
)

// SizeLoad says which cluster busy or a generated trace is a share of.
type SizeLoad string

// The values of SizeLoad. Only ByCell lets a setting, a variant or a sweep change the load.
const (
	ByScenario SizeLoad = "scenario" // the nodes that were given together with the load; the default
	ByFlags    SizeLoad = "flags"    // the nodes as flags have changed them
	ByCell     SizeLoad = "cell"
)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *SizeLoad) UnmarshalText(text []byte) error {
	choice, err := Choose("way to size a load", string(text), string(ByScenario), string(ByFlags), string(ByCell))
	*s = SizeLoad(choice)
	return err
}

// Baseline is what a scenario said before flags changed it.
type Baseline struct {
	Nodes []NodeGroup `yaml:"nodes,omitempty"`
	// Settings has an empty value for a key that was left to the files or the default.
	Settings Settings `yaml:"settings,omitempty"`
}

// MakesUpLoad reports whether the load depends on the cluster that it is sized for.
func (c *Config) MakesUpLoad() bool { return c.Busy > 0 || c.Trace != nil && c.Trace.Generate != nil }

// keepSetting remembers the value of a key that is about to be overridden.
func (c *Config) keepSetting(key string) {
	isKey := func(s Setting) bool { return s.Key == key }
	if slices.ContainsFunc(c.SizedFor.Settings, isKey) {
		return
	}
	before := Setting{Key: key}
	if i := slices.IndexFunc(c.Settings, isKey); i >= 0 {
		before = c.Settings[i]
	}
	c.SizedFor.Settings = c.SizedFor.Settings.With(before)
}

// keepNodes remembers nodes that are about to be overridden, if a load was written for them.
func (c *Config) keepNodes() {
	written := len(c.Nodes) > 0 && c.Nodes[0].PlaceOf("count").Line > 0
	if written && c.MakesUpLoad() && c.SizedFor.Nodes == nil {
		c.SizedFor.Nodes = c.Nodes
	}
}

// Baselines returns the scenarios that a made-up load could be sized for, the best first: as written,
// with the flags, and at the first point. Each may leave too much unsaid. It returns none if there is
// nothing to choose. describesNodes picks the settings that count as part of the nodes.
func (s *Scenario) Baselines(describesNodes func(Setting) bool) (baselines []*Scenario) {
	changed := s.unswept != nil || len(s.SizedFor.Nodes)+len(s.SizedFor.Settings) > 0
	if !changed || !s.MakesUpLoad() || s.SizeLoad == ByCell {
		return nil
	}
	for _, from := range []*Scenario{cmp.Or(s.unswept, s), s.first} {
		if from == nil {
			continue
		}
		written := *from
		if len(from.SizedFor.Nodes) > 0 && s.SizeLoad != ByFlags {
			written.Nodes = from.SizedFor.Nodes
		}
		flagged := written
		for _, before := range from.SizedFor.Settings {
			if before.Value != "" {
				written.Settings = written.Settings.With(before)
			} else if !describesNodes(before) {
				written.Settings = written.Settings.Without(before.Key)
			}
		}
		baselines = append(baselines, &written, &flagged, from)
	}
	return baselines
}

// RunsToday reports whether the scenario's release is the cluster's, as opposed to one that a sweep tries.
// recorded is the release that a load records, if any. Failing both, a sweep starts with today's.
func (s *Scenario) RunsToday(recorded string, same func(a, b string) bool) bool {
	if s.unswept == nil || s.unswept.Hadoop == s.Hadoop {
		return true
	}
	return same(s.Hadoop, cmp.Or(s.unswept.Hadoop, recorded, s.first.Hadoop))
}
