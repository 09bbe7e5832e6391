package bench

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"allocbench/allocator/cluster"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/trace"
	"allocbench/workloads"
)

// Trace is a load of many applications, recorded per queue. It is read from File or generated.
type Trace struct {
	origin   `yaml:"-"`
	File     string `yaml:"file,omitempty"`
	Nodes    string `yaml:"nodes,omitempty"` // an SLS node file
	Generate *Mix   `yaml:"generate,omitempty"`
}

// SLS's node, where nothing gives a size.
const (
	slsNodeMemory = 10 << 10
	slsNodeVCores = 10
)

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

// readTrace reads the trace's files, and takes from them the nodes and queues that nothing
// else has settled.
func (c *Cell) readTrace() error {
	t := c.Scenario.Trace
	if t == nil {
		return nil
	}
	if (t.File == "") == (t.Generate == nil) {
		return t.at("file", "nodes").Errorf("a trace is either read or generated; give one of --trace, trace.file and trace.generate")
	}
	groups := c.Scenario.Nodes
	open := len(c.Nodes) == 0 && len(groups) <= 1 && !slices.ContainsFunc(groups, func(g NodeGroup) bool { return g.Count > 0 })
	if t.Nodes != "" && !open {
		return t.at("nodes").Errorf("the node file and a count of nodes or a snapshot both describe the cluster; drop one")
	}
	usual, err := c.usualNode(open)
	if err != nil {
		return err
	}
	var nodes *trace.Nodes
	if t.Nodes != "" {
		if nodes, err = trace.ReadNodes(t.Nodes, c.Extras); err != nil {
			return err
		}
		c.Extras, c.files = nodes.Extras, append(c.files, t.Nodes)
		c.noteOf("node file", nodes.Notes)
	}
	if t.Generate != nil {
		c.takeNodes(nodes, usual)
		return nil
	}
	file, err := trace.Open(t.File, trace.Cluster{Extras: c.Extras, Nodes: nodes, FromTrace: open})
	if err != nil {
		return err
	}
	c.files = append(c.files, t.File)
	c.trace = func(uint64) (workloads.Source, error) { return trace.Replay(file.Jobs()), nil }
	c.describeTrace(string(file.Format), file.Summary)
	c.noteOf("trace", file.Notes)
	if c.takeNodes(file.Nodes, usual); open && file.Nodes == nil {
		c.Notes = append(c.Notes, fmt.Sprintf("The trace names no nodes, so it runs on the default %d; give yours with --nodes.", defaultNodes))
	}
	return c.declareNamedQueues(file.Queues, input.Place{File: t.File})
}

// usualNode settles the cluster's extra resources, and returns the node that fills in what a trace
// leaves out. If the nodes are open it leaves them so.
func (c *Cell) usualNode(open bool) (cluster.NodeSpec, error) {
	if !open {
		return cluster.NodeSpec{}, c.buildNodes()
	}
	c.listExtras()
	var group NodeGroup
	if len(c.Scenario.Nodes) > 0 {
		group = c.Scenario.Nodes[0]
	}
	if settings.NodeMemoryMB.Get(c.Settings) <= 0 {
		group.Memory = cmp.Or(group.Memory, slsNodeMemory)
	}
	if settings.NodeVCores.Get(c.Settings) <= 0 {
		group.VCores = cmp.Or(group.VCores, slsNodeVCores)
	}
	return c.nodeSpec(group)
}

func (c *Cell) takeNodes(nodes *trace.Nodes, usual cluster.NodeSpec) {
	if nodes == nil {
		return
	}
	for _, spec := range nodes.Specs {
		size, fallback := spec.Size.Array(), usual.Size.Array()
		for i := range size {
			size[i] = cmp.Or(size[i], fallback[i])
		}
		c.Nodes = append(c.Nodes, cluster.NodeSpec{Size: cluster.FromArray(size), Rack: spec.Rack, Label: cmp.Or(spec.Label, usual.Label)})
	}
	c.Notes = append(c.Notes, fmt.Sprintf("The %d nodes are the trace's. Those that it gives no size have %s and %d vcores.",
		len(c.Nodes), Memory(usual.Size.Memory), usual.Size.VCores))
}

func (c *Cell) noteOf(file string, notes []string) {
	for _, note := range notes {
		c.Notes = append(c.Notes, "In the "+file+", "+note+".")
	}
}

// describeTrace also sets the span, so that the default deadline allows for one task at a time.
func (c *Cell) describeTrace(kind string, summary trace.Summary) {
	c.span = min(workloads.Never, c.span+summary.Span+summary.Serial+2*time.Second*time.Duration(min(summary.Containers, 1e9)))
	c.Assumption = cmp.Or(c.Assumption, fmt.Sprintf("The %s trace submits %d applications with %d containers over %s.",
		kind, summary.Apps, summary.Containers, summary.Span))
}

// generateTrace sets up a generated trace, which depends on the size of the cluster.
func (c *Cell) generateTrace() error {
	if c.Scenario.Trace == nil || c.Scenario.Trace.Generate == nil {
		return nil
	}
	described := c.Scenario.Trace.Generate
	mix, err := c.mix(described)
	if err != nil {
		return err
	}
	first, err := trace.NewGenerator(mix, c.trialSeed(0))
	if err != nil {
		return described.at().Errorf("%w", err)
	}
	c.describeTrace("generated", first.Summary)
	c.trace = func(seed uint64) (workloads.Source, error) {
		generator, err := trace.NewGenerator(mix, seed)
		if err != nil {
			return nil, described.at().Errorf("%w", err)
		}
		return trace.Replay(generator.Jobs()), nil
	}
	return nil
}
