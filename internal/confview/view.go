// Package confview shows what a configuration amounts to: the queues in absolute terms, and each
// scheduling setting with the line that it came from.
package confview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"allocbench/allocator/cluster"
	"allocbench/internal/hadoopconf"
	"allocbench/internal/settings"
	"allocbench/internal/yarnconf"
)

// View is a configuration, resolved.
type View struct {
	Format    int    `json:"format"`
	Hadoop    string `json:"hadoop"`
	Rules     string `json:"rules"`
	Scheduler string `json:"scheduler"` // capacity or fair; empty if the files are only Spark's
	// Mode is sync or async, or empty if that depends on a Hadoop version that was not given.
	Mode  string             `json:"mode"`
	Nodes int                `json:"nodes,omitempty"`
	Total *cluster.Resources `json:"total,omitempty"`

	Files      []hadoopconf.File `json:"files"`
	Queues     []Queue           `json:"queues"`
	Settings   []settings.Entry  `json:"settings"`
	Warnings   []string          `json:"warnings"`
	Unmodelled []hadoopconf.Key  `json:"unmodelled"`

	extras       cluster.Extras
	memoryOnly   bool
	versionGiven bool
	values       *settings.Values
}

// Queue is one queue's part of one partition. Amounts are nil where they depend on a cluster size
// that is not known, and fractions are of the partition's memory.
type Queue struct {
	Path      string `json:"path"`
	Partition string `json:"partition,omitempty"`
	Leaf      bool   `json:"leaf"`
	// Written is the capacity or weight as configured.
	Written string `json:"written"`

	// Share is the Capacity Scheduler's guarantee, or the Fair Scheduler's steady share.
	Share   Amount `json:"share"`
	Minimum Amount `json:"minimum,omitzero"`
	Maximum Amount `json:"maximum"`
	// PerUser is the user limit of a lone user in an idle cluster, who may pass it by one container.
	PerUser Amount `json:"per_user,omitzero"`
	// Masters is what application masters may hold in an idle cluster.
	Masters Amount `json:"masters,omitzero"`

	Ordering string   `json:"ordering"`
	Remarks  []string `json:"remarks,omitempty"`
}

// Input is what a view is made from.
type Input struct {
	Values       *settings.Values
	Report       *hadoopconf.Report
	VersionGiven bool
	Extras       cluster.Extras
	Nodes        []cluster.NodeSpec // empty if they are not known
	Notes        []string
}

// New resolves a configuration. It refuses one that Hadoop would, with an input error.
func New(in Input) (*View, error) {
	values := in.Values
	v := &View{
		Format: 1, Hadoop: values.Version().String(), Rules: values.Version().Rules().String(), Nodes: len(in.Nodes),
		Files: append([]hadoopconf.File{}, in.Report.Files...), Queues: []Queue{}, Settings: values.Entries(),
		Warnings: append(Warnings(values, in.Report), in.Notes...), Unmodelled: unmodelled(values, in.Report),
		extras: in.Extras, versionGiven: in.VersionGiven, values: values,
	}
	if len(in.Report.Files) > 0 && !in.Report.DescribesYARN() && len(in.Nodes) == 0 {
		return v, nil
	}
	totals := map[string]cluster.Resources{}
	for _, node := range in.Nodes {
		totals[node.Label] = totals[node.Label].Add(node.Size)
		v.Total = new(node.Size.Add(*cmp.Or(v.Total, &cluster.Resources{})))
	}
	if mode := yarnconf.AsyncKey(values); in.VersionGiven || mode.IsSet(values) || yarnconf.IsFair(values) {
		v.Mode = map[bool]string{false: "sync", true: "async"}[mode.Get(values)]
	}
	var err error
	if yarnconf.IsFair(values) {
		err = v.addFairQueues()
	} else {
		err = v.addCapacityQueues(totals)
	}
	if err != nil && len(in.Report.Misspelt) > 0 {
		// Capacities that do not add up often come from a key that Hadoop passed over.
		return nil, fmt.Errorf("%w (note also %s)", err, in.Report.Misspelt[0])
	}
	return v, err
}

// Warnings lists what the files say in vain: what the reader passed over, and what Hadoop would.
func Warnings(values *settings.Values, report *hadoopconf.Report) []string {
	warnings := []string{}
	for _, warning := range slices.Concat(report.Misspelt, report.Warnings) {
		warnings = append(warnings, warning.String())
	}
	for _, warning := range yarnconf.Ignored(values) {
		warnings = append(warnings, warning.String())
	}
	return warnings
}

// unmodelled lists the scheduling keys that may affect the real cluster but do not affect results.
func unmodelled(values *settings.Values, report *hadoopconf.Report) []hadoopconf.Key {
	byName := map[string]hadoopconf.Key{}
	for _, key := range report.Unknown {
		byName[key.Name] = key
	}
	for _, warning := range yarnconf.Unmodelled(values) {
		byName[warning.Key] = hadoopconf.Key{Name: warning.Key, Place: warning.Place}
	}
	keys := []hadoopconf.Key{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		keys = append(keys, byName[name])
	}
	return keys
}
