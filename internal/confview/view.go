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
	"allocbench/internal/scheduler"
	"allocbench/internal/scheduler/schedulers"
	"allocbench/internal/settings"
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
	facts        scheduler.Facts
	layout       scheduler.Layout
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
		Warnings: []string{}, Unmodelled: unmodelled(values, in.Report),
		extras: in.Extras, versionGiven: in.VersionGiven,
	}
	for _, warning := range Ignored(values, in.Report) {
		v.Warnings = append(v.Warnings, warning.String())
	}
	v.Warnings = append(v.Warnings, in.Notes...)
	if len(in.Report.Files) > 0 && !in.Report.DescribesYARN() && len(in.Nodes) == 0 {
		return v, nil
	}
	inUse := schedulers.Of(values)
	v.facts, v.memoryOnly = inUse.Facts(), !inUse.CountsVCores(values)
	v.Scheduler, v.Warnings = v.facts.Name, append(v.Warnings, inUse.Caveats(values)...)
	if mode := v.facts.AsyncKey; in.VersionGiven || mode.IsSet(values) || !v.facts.AsyncByRelease {
		v.Mode = map[bool]string{false: "sync", true: "async"}[mode.Get(values)]
	}
	var err error
	if v.layout, err = inUse.Layout(values, in.Extras); err == nil {
		v.addQueues(in.Nodes)
		v.warnOfEmptyQueues(values)
	}
	if err != nil && len(in.Report.Misspelt) > 0 {
		// Capacities that do not add up often come from a key that Hadoop passed over.
		return nil, fmt.Errorf("%w (note also %s)", err, in.Report.Misspelt[0])
	}
	return v, err
}

func (v *View) addQueues(nodes []cluster.NodeSpec) {
	totals := map[string]cluster.Resources{}
	for _, node := range nodes {
		totals[v.facts.PartitionOf(node)] = totals[v.facts.PartitionOf(node)].Add(node.Size)
		v.Total = new(node.Size.Add(*cmp.Or(v.Total, &cluster.Resources{})))
	}
	for _, label := range slices.Sorted(maps.Keys(v.layout.Labels)) {
		total, known := totals[label]
		if !known && !v.layout.Labels[label] {
			continue
		}
		p := partition{cmp.Or(total, vast), known}
		for _, q := range v.layout.Allot(label, p.total) {
			queue := Queue{
				Path: q.Path, Partition: label, Leaf: q.Leaf, Written: q.Written, Ordering: q.Ordering, Remarks: q.Remarks,
				Minimum: Amount{Resources: q.Minimum}, Maximum: p.amount(&q.Maximum), PerUser: p.amount(q.PerUser),
			}
			if known || !v.layout.SharesNeedSize {
				queue.Share, queue.Masters = p.amount(&q.Share), p.amount(q.Masters)
			}
			v.Queues = append(v.Queues, queue)
		}
	}
	if v.Total == nil && v.layout.SharesNeedSize {
		v.Warnings = append(v.Warnings, "Some queues have limits in MB, so their shares cannot be shown without the cluster's size.")
	}
	for _, path := range slices.Sorted(maps.Keys(v.layout.NotCreated)) {
		v.Queues = append(v.Queues, Queue{Path: path, Remarks: []string{"never created: " + v.layout.NotCreated[path]}})
	}
}

// warnOfEmptyQueues names the Capacity Scheduler's leaves that have a guarantee in no partition.
func (v *View) warnOfEmptyQueues(values *settings.Values) {
	if v.facts.QueueFile != settings.CapacityScheduler {
		return
	}
	guaranteed := map[string]bool{}
	for label := range v.layout.Labels {
		for _, q := range v.layout.Allot(label, vast) {
			guaranteed[q.Path] = guaranteed[q.Path] || !q.Leaf || q.Closed || q.Share.Memory > 0
		}
	}
	for _, path := range slices.Sorted(maps.Keys(guaranteed)) {
		switch {
		case guaranteed[path]:
		case settings.QueueMaxApplications.Get(values, path) > 0 || settings.QueueDefaultMaxApplications.Get(values) > 0:
			v.Warnings = append(v.Warnings, path+" has no capacity, so it runs only on what other queues leave.")
		default:
			v.Warnings = append(v.Warnings, fmt.Sprintf("%s has no capacity, so its share of maximum-applications is 0 and it accepts no application; set %s.",
				path, settings.QueueCapacity.Name(path)))
		}
	}
}

// Ignored lists what the files say to no effect: what the reader passed over, and what Hadoop would.
func Ignored(values *settings.Values, report *hadoopconf.Report) []settings.Warning {
	return slices.Concat(report.Misspelt, report.Warnings, schedulers.Ignored(values))
}

// unmodelled lists the scheduling keys that may affect the real cluster but do not affect results.
func unmodelled(values *settings.Values, report *hadoopconf.Report) []hadoopconf.Key {
	keys := append([]hadoopconf.Key{}, report.Unknown...)
	for _, entry := range schedulers.Unmodelled(values) {
		keys = append(keys, hadoopconf.Key{Name: entry.Key, Place: entry.Place})
	}
	slices.SortFunc(keys, func(a, b hadoopconf.Key) int { return cmp.Compare(a.Name, b.Name) })
	return keys
}
