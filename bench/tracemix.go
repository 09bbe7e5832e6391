package bench

import (
	"cmp"
	"fmt"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/trace"
)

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

// Offered is load as a share of the cluster. Unlike a [Share] it may pass 100%.
type Offered float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (o *Offered) UnmarshalText(text []byte) error {
	if number, unit, rest, ok := cutQuantity(squeeze(text)); ok && unit == "%" && rest == "" && number > 0 {
		*o = Offered(number / 100)
		return nil
	}
	return fmt.Errorf("%.80q is not a load; write a percentage above zero, like 85%% or 150%%", text)
}

// MarshalText implements [encoding.TextMarshaler].
func (o Offered) MarshalText() ([]byte, error) { return Share(o).MarshalText() }

// MixSize is a container size, and how many applications use it relative to the other sizes.
type MixSize struct {
	Memory    Memory           `yaml:"memory,omitempty"`
	VCores    int64            `yaml:"vcores,omitempty" range:"1,100000"`
	Resources map[string]int64 `yaml:"resources,omitempty"`
	Weight    int              `yaml:"weight,omitempty" range:"1,1000000"`
}

var defaultSizes = []MixSize{
	{Memory: 1 << 10, Weight: 2}, {Memory: 2 << 10, Weight: 3}, {Memory: 4 << 10, VCores: 2, Weight: 3}, {Memory: 8 << 10, VCores: 4, Weight: 2},
}

// mix fills in the defaults, and what the generator needs to know of the cluster.
func (c *Cell) mix(m *Mix) (trace.Mix, error) {
	mix := trace.Mix{
		Span: cmp.Or(time.Duration(m.Span), time.Hour), Load: cmp.Or(float64(m.Load), 0.8), Swing: float64(m.Swing),
		Users: cmp.Or(m.Users, 5), MasterStart: time.Duration(m.Master.Start),
		Master: orSmallest(cluster.Resources{Memory: cluster.MB(m.Master.Memory), VCores: m.Master.VCores}),
		Tasks:  cmp.Or(m.Containers, min(10, cmp.Or(m.MaxContainers, 10))), TaskTime: cmp.Or(time.Duration(m.TaskTime), time.Minute),
	}
	mix.MaxTasks = cmp.Or(m.MaxContainers, min(200*mix.Tasks, trace.MaxTasks/2))
	var total, largest cluster.Resources
	for _, node := range c.Nodes {
		if node.Label == "" {
			total, largest = total.Add(node.Size), largest.Max(node.Size)
		}
	}
	mix.Memory = total.Memory
	sizes := m.Sizes
	if len(sizes) == 0 {
		sizes = defaultSizes
	}
	for _, s := range sizes {
		size, err := c.Extras.Resources(cluster.MB(s.Memory), s.VCores, s.Resources)
		if err != nil {
			return mix, m.at("sizes").Errorf("%w", err)
		}
		if size = orSmallest(size); size.Memory > largest.Memory {
			return mix, m.at("sizes").Errorf("a container of %s fits on no node without a label; list smaller ones under sizes", Memory(size.Memory))
		}
		mix.Sizes = append(mix.Sizes, trace.Share[cluster.Resources]{Value: size, Weight: float64(max(1, s.Weight))})
	}
	if m.Queues > 0 {
		if c.hasQueues() {
			return mix, m.at("queues").Errorf("the settings have queues of their own; remove this count to load those")
		}
		if err := c.declareNumberedQueues(m.Queues, m.at("queues")); err != nil {
			return mix, err
		}
	}
	var err error
	mix.Queues, err = c.leafShares(total)
	return mix, err
}
