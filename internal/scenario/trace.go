package scenario

import (
	"cmp"

	"allocbench/internal/input"
)

// Trace is a load of many applications, recorded per queue. It is read from File or generated.
type Trace struct {
	origin   `yaml:"-"`
	File     string `yaml:"file,omitempty"`
	Nodes    string `yaml:"nodes,omitempty"` // an SLS node file
	Generate *Mix   `yaml:"generate,omitempty"`
}

// Mix describes a generated trace. Each trial draws its own from the trial's seed.
type Mix struct {
	origin `yaml:"-"`
	Span   Duration `yaml:"span,omitempty"`
	Load   Offered  `yaml:"load,omitempty"`
	Swing  Share    `yaml:"swing,omitempty"`

	// Queues declares that many leaves. Without it the load goes to the configured ones.
	Queues int `yaml:"queues,omitempty" range:"1,5000"`
	Users  int `yaml:"users,omitempty" range:"1,10000"` // in each queue

	Containers    int       `yaml:"containers,omitempty" range:"1,5000000"` // in the median application
	MaxContainers int       `yaml:"max-containers,omitempty" range:"1,5000000"`
	TaskTime      Duration  `yaml:"task-time,omitempty"` // in the median application
	Sizes         []MixSize `yaml:"sizes,omitempty"`
	Master        Master    `yaml:"master,omitempty"`
}

// MixSize is a container size, and how many applications use it relative to the other sizes.
type MixSize struct {
	Memory    Memory           `yaml:"memory,omitempty"`
	VCores    int64            `yaml:"vcores,omitempty" range:"1,100000"`
	Resources map[string]int64 `yaml:"resources,omitempty"`
	Weight    int              `yaml:"weight,omitempty" range:"1,1000000"`
}

// paths returns the fields that name files. t may be nil.
func (t *Trace) paths() []*string {
	if t == nil {
		return nil
	}
	return []*string{&t.File, &t.Nodes}
}

// editTrace changes a copy of the trace of the scenario, and of each variant that has its own.
func (s *Scenario) editTrace(key string, at input.Place, edit func(*Trace)) error {
	return s.eachConfig(func(c *Config, isVariant bool) error {
		if c.Trace == nil && isVariant {
			return nil
		}
		t := *cmp.Or(c.Trace, &Trace{})
		edit(&t)
		t.SetPlace(key, at)
		c.Trace = &t
		return nil
	})
}

// setTrace is --trace.
func setTrace(s *Scenario, path string, at input.Place) error {
	return s.editTrace("file", at, func(t *Trace) { t.File, t.Generate = path, nil })
}

// setTraceNodes is --trace-nodes.
func setTraceNodes(s *Scenario, path string, at input.Place) error {
	return s.editTrace("nodes", at, func(t *Trace) { t.Nodes = path })
}
