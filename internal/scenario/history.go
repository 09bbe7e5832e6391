package scenario

import (
	"cmp"
	"slices"

	"allocbench/internal/input"
	"allocbench/internal/strictyaml"
)

// History is the load that a cluster really had, from its logs or a history file.
type History struct {
	origin `yaml:"-"`
	Paths  []string `yaml:"paths,omitempty"`
	// From and To are on the log's clock, with or without a date.
	From  string `yaml:"from,omitempty"`
	To    string `yaml:"to,omitempty"`
	Scale string `yaml:"scale,omitempty"`

	// Error is by how many seconds a replay under the recorded settings missed the waits that are asked about.
	Error float64 `yaml:"-"`
}

// Margin is the least gain, in seconds, that advice may rest on. h may be nil.
func (h *History) Margin() float64 {
	if h == nil {
		return 0
	}
	return h.Error
}

// paths returns the fields that name files. h may be nil.
func (h *History) paths() (paths []*string) {
	for i := range cmp.Or(h, &History{}).Paths {
		paths = append(paths, &h.Paths[i])
	}
	return paths
}

// historyField is --history, which adds a path, or --from, --to or --scale.
func historyField(key string) override {
	return func(s *Scenario, value string, at input.Place) error {
		return s.eachConfig(func(c *Config, isVariant bool) error {
			if c.History == nil && isVariant {
				return nil
			}
			c.History = new(*cmp.Or(c.History, &History{}))
			if key != "paths" {
				return strictyaml.Set(c.History, key, value, at)
			}
			c.History.Paths = append(slices.Clip(c.History.Paths), value)
			c.History.SetPlace(key, at)
			return nil
		})
	}
}
