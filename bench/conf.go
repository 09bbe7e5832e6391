package bench

import (
	"slices"
	"strings"

	"allocbench/internal/confview"
	"allocbench/internal/hadoopconf"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/internal/snapshot"
)

// addConf is --conf. Unlike other flags it adds to what the scenario has, since files are layered.
func addConf(s *Scenario, path string, at input.Place) error {
	return s.eachConfig(func(c *Config, isVariant bool) error {
		if !isVariant || len(c.Conf) > 0 {
			c.Conf = append(slices.Clone(c.Conf), path)
			c.SetPlace("conf", at)
		}
		return nil
	})
}

// sources is what a scenario's configuration files and snapshot turned out to hold.
type sources struct {
	report       *hadoopconf.Report
	snapshot     *snapshot.Snapshot // nil without one
	versionGiven bool
}

// readSources adds the settings in the files, and the snapshot's nodes, to what the scenario gives
// itself. Files saved with a snapshot lie beneath those of --conf.
func (c *Cell) readSources() (sources, error) {
	found := sources{versionGiven: c.Scenario.Hadoop != ""}
	var paths []string
	var err error
	if c.Scenario.Snapshot != "" {
		if found.snapshot, err = c.openSnapshot(); err != nil {
			return found, err
		}
		paths, found.versionGiven = found.snapshot.Conf, c.Scenario.Hadoop != ""
	}
	if found.report, err = hadoopconf.Load(slices.Concat(paths, c.Scenario.Conf), c.Settings); err != nil {
		return found, err
	}
	if found.snapshot != nil {
		isAllocations := func(f hadoopconf.File) bool { return f.Form == hadoopconf.FairAllocations }
		hasAllocations := slices.ContainsFunc(found.report.Files, isAllocations) || settings.FairQueues.IsSet(c.Settings, "root")
		err = found.snapshot.Complete(c.Settings, hasAllocations)
	}
	return found, err
}

// readConf reads the configuration files and the snapshot, and asks for what they leave open.
func (c *Cell) readConf() error {
	s := &c.Scenario
	if len(s.Conf) == 0 && s.Snapshot == "" {
		return nil
	}
	found, err := c.readSources()
	if err != nil {
		return err
	}
	c.noteSources(found)
	if found.snapshot != nil || found.report.DescribesYARN() {
		if err := c.askForWhatIsOpen(found); err != nil {
			return err
		}
		if err := c.pinDefaults(found); err != nil {
			return err
		}
	}
	s.Conf, c.read = nil, c.settingsNotGiven() // from here on the settings say it all
	return nil
}

// askForWhatIsOpen refuses to put the defaults of an example cluster in place of facts about a real one.
func (c *Cell) askForWhatIsOpen(found sources) error {
	var facts, flags []string
	need := func(open bool, fact, flag string) {
		if open {
			facts, flags = append(facts, fact), append(flags, flag)
		}
	}
	if trace := c.Scenario.Trace; len(c.Nodes) == 0 && (trace == nil || trace.Nodes == "") {
		count, memory, vcores := c.openSizes()
		need(count, "how many nodes there are", "--nodes N")
		need(memory, "how much memory a node has", "--node-memory SIZE")
		need(vcores, "how many vcores a node has", "--node-vcores N")
	}
	// The version decides which mode runs today. One who names the allocators has not asked that.
	need(!found.versionGiven && !c.IsFair() && !settings.AsyncEnable.IsSet(c.Settings) && len(c.Scenario.Allocators) == 0,
		"which Hadoop runs them (scheduling is asynchronous by default from 3.5)", "--hadoop VERSION")
	if len(facts) == 0 {
		return nil
	}
	if last := len(facts) - 1; last > 0 {
		facts = []string{strings.Join(facts[:last], ", "), facts[last]}
	}
	return input.Errorf("the files do not say %s; add %s", strings.Join(facts, " or "), strings.Join(flags, " "))
}

// openSizes reports what neither the scenario nor the settings say about the nodes. Vcores are not
// needed where the scheduler does not count them.
func (c *Cell) openSizes() (count, memory, vcores bool) {
	groups := c.Scenario.Nodes
	if len(groups) == 0 {
		groups = []NodeGroup{{}}
	}
	counted := c.IsFair() || settings.ResourceCalculator.Get(c.Settings) == settings.DominantCalculatorClass
	for _, group := range groups {
		count = count || group.Count == 0
		memory = memory || group.Memory == 0 && settings.NodeMemoryMB.Get(c.Settings) <= 0
		vcores = vcores || group.VCores == 0 && settings.NodeVCores.Get(c.Settings) <= 0 && counted
	}
	return count, memory, vcores
}

// pinDefaults writes down the defaults that a real cluster lives with by leaving them unset: the mode
// that it runs today, and the largest container, which benchrun raises only for a cluster of its own.
func (c *Cell) pinDefaults(found sources) error {
	var keys []settings.Declaration
	if found.versionGiven || c.IsFair() {
		keys = append(keys, c.AsyncKey().Declaration())
	}
	if found.report.DescribesYARN() {
		keys = append(keys, settings.MaximumAllocationMB.Declaration(), settings.MaximumAllocationVCores.Declaration())
	}
	version := c.Settings.Version()
	for _, key := range keys {
		if _, set := c.Settings.Entry(key.Pattern); !set {
			if err := c.Settings.Set(key.Pattern, key.Default(version), input.Place{File: "default of Hadoop " + version.String()}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Configuration resolves the scenario's files, snapshot and settings, without applications. Unlike a
// run, it does not need the cluster's size.
func (s *Scenario) Configuration() (*confview.View, error) {
	c, err := blankCell(*s)
	if err != nil {
		return nil, err
	}
	found, err := c.readSources()
	if err != nil {
		return nil, err
	}
	count, memory, vcores := c.openSizes()
	if len(s.Nodes) > 0 && (count || memory || vcores) {
		found.versionGiven = true // only the sizes are asked for
		return nil, c.askForWhatIsOpen(found)
	}
	if err := c.buildNodes(); err != nil {
		return nil, err
	}
	in := confview.Input{Values: c.Settings, Report: found.report, VersionGiven: found.versionGiven, Extras: c.Extras}
	if found.snapshot != nil {
		in.Notes = found.snapshot.Notes
	}
	if found.snapshot != nil || !count {
		in.Nodes = c.Nodes
	}
	return confview.New(in)
}

// settingsNotGiven returns the settings that the scenario did not give itself.
func (c *Cell) settingsNotGiven() Settings {
	given := map[string]bool{}
	for _, setting := range c.Scenario.Settings {
		given[setting.Key] = true
	}
	return slices.DeleteFunc(c.Settings.Entries(), func(setting Setting) bool { return given[setting.Key] })
}
