package confview

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"allocbench/internal/doc"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/results"
)

// Write prints the view.
func (v *View) Write(w io.Writer, format results.Format) error {
	switch format {
	case results.JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(v)
	case results.Markdown:
		return doc.WriteMarkdown(w, v.sections()...)
	case results.CSV:
		return doc.WriteCSV(w, v.sections()...)
	case results.Table:
		return doc.WriteText(w, v.sections()...)
	}
	return input.Errorf("a configuration cannot be written as %s; use table, markdown, csv or json", format)
}

func (v *View) sections() []doc.Section {
	var files, unmodelled []string
	for _, file := range v.Files {
		files = append(files, fmt.Sprintf("%s (%s)", file.Path, file.Form))
	}
	for _, key := range v.Unmodelled {
		unmodelled = append(unmodelled, fmt.Sprintf("%s (%s)", key.Name, key.Place))
	}
	sections := []doc.Section{doc.NewSection("", doc.Text(v.summary()), doc.List(files...))}
	sections = append(sections, v.queueSections()...)
	if len(v.Warnings) > 0 {
		sections = append(sections, doc.NewSection("Warnings", doc.List(v.Warnings...)))
	}
	if len(unmodelled) > 0 {
		sections = append(sections, doc.NewSection("Not modelled", doc.Text("Results leave out the effect of these keys."), doc.List(unmodelled...)))
	}
	return append(sections, v.settingSections()...)
}

func (v *View) summary() string {
	if v.Scheduler == "" {
		return "These files configure Spark, and no YARN queue."
	}
	text := v.facts.Title + ", " + map[string]string{
		"sync": "allocating on node heartbeats (sync).", "async": "allocating asynchronously (async).",
		"": "sync before Hadoop 3.5 and async from it, since the key is not set.",
	}[v.Mode]
	switch {
	case !v.versionGiven:
		text += fmt.Sprintf(" Read as Hadoop %s would; --hadoop names another release.", v.Hadoop)
	case strings.HasPrefix(v.Hadoop+".", v.Rules+"."):
		text += fmt.Sprintf(" Read as Hadoop %s would.", v.Hadoop)
	default:
		text += fmt.Sprintf(" Read with the defaults of Hadoop %s and the scheduling rules of %s.", v.Hadoop, v.Rules)
	}
	if v.Total == nil {
		return text + " The cluster's size is not known; give --nodes and --node-memory, or --snapshot, for amounts."
	}
	if v.memoryOnly {
		return text + fmt.Sprintf(" The cluster has %s, with %d MB; only memory is counted.", doc.Plural(v.Nodes, "node"), v.Total.Memory)
	}
	return text + fmt.Sprintf(" The cluster has %s, with %s.", doc.Plural(v.Nodes, "node"), v.extras.Describe(*v.Total))
}

// queueSections has one table for each partition.
func (v *View) queueSections() (sections []doc.Section) {
	share, legend := v.layout.ShareTitle, v.layout.Legend
	if slices.ContainsFunc(v.Queues, func(q Queue) bool {
		return q.Maximum.Resources != nil || q.Share.Resources != nil || q.Minimum.Resources != nil
	}) {
		legend = "Amounts are in " + strings.Join(v.units(), "/") + ". " + legend
	}
	for rest := v.Queues; len(rest) > 0; {
		label := rest[0].Partition
		table := doc.NewTable("Queue", "Set to", "Minimum", share, "Maximum", "One user", "Masters", "Order", "Remarks")
		for ; len(rest) > 0 && rest[0].Partition == label; rest = rest[1:] {
			q := rest[0]
			table.Row(q.Path, written(q.Written), v.amount(q.Minimum), v.amount(q.Share), v.amount(q.Maximum), v.amount(q.PerUser), v.amount(q.Masters),
				strings.TrimSuffix(strings.TrimSuffix(q.Ordering, "utilization"), "-"), strings.Join(q.Remarks, "; "))
		}
		section := doc.NewSection("Queues", table.WithoutBlankColumns().Block(), doc.Text(legend))
		if label != "" {
			section = doc.NewSection("Queues on nodes labelled "+label, section.Blocks[0])
		}
		sections = append(sections, section)
	}
	return sections
}

func (v *View) amount(a Amount) string {
	switch {
	case a.Resources == nil && a.Fraction == nil:
		return ""
	case a.Resources == nil:
		return doc.Percent(*a.Fraction)
	}
	figures := make([]string, len(v.units()))
	for i := range figures {
		// Where only memory is configured, the rest is that of a cluster of unknown size.
		if amount := a.Resources.Array()[i]; v.Total == nil && isVast(amount) {
			figures[i] = doc.None
		} else {
			figures[i] = doc.Count(amount)
		}
	}
	return strings.Join(figures, "/")
}

// units names the resources that the scheduler counts.
func (v *View) units() []string {
	if v.memoryOnly {
		return []string{"MB"}
	}
	return append([]string{"MB", "vcores"}, v.extras...)
}

// written shortens a capacity as configured to fit its column.
func written(capacity string) string {
	if number, err := strconv.ParseFloat(capacity, 64); err == nil {
		return fmt.Sprintf("%g%%", number)
	}
	if strings.HasPrefix(capacity, "[") {
		return "amounts"
	}
	return capacity
}

// settingSections has one table for each file, in the order of its lines. A prefix that all of a
// file's keys share is given once, to leave room for the values.
func (v *View) settingSections() (sections []doc.Section) {
	entries := slices.Clone(v.Settings)
	slices.SortStableFunc(entries, func(a, b settings.Entry) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), cmp.Compare(a.Place.Line, b.Place.Line))
	})
	for len(entries) > 0 {
		file := entries[0].Place.File
		end := slices.IndexFunc(entries, func(e settings.Entry) bool { return e.Place.File != file })
		if end < 0 {
			end = len(entries)
		}
		prefix := sharedPrefix(entries[:end])
		table := doc.NewTable("Line", strings.TrimSuffix("Key, after "+prefix, ", after "), "Value")
		for _, entry := range entries[:end] {
			line := ""
			if entry.Place.Line > 0 {
				line = fmt.Sprint(entry.Place.Line)
			}
			table.Row(line, strings.TrimPrefix(entry.Key, prefix), shown(entry))
		}
		sections = append(sections, doc.NewSection("Settings from "+file, table.WithoutBlankColumns().Block()))
		entries = entries[end:]
	}
	return sections
}

// shown makes the spaces around a value visible, and lets a long list wrap between its items.
func shown(entry settings.Entry) string {
	if entry.Value != strings.TrimSpace(entry.Value) {
		return strconv.Quote(entry.Value)
	}
	if len(entry.Value) > doc.Width {
		if d, _, _ := settings.Lookup(entry.Key); d.Type == "list" {
			return strings.Join(settings.SplitList(entry.Value), ", ")
		}
	}
	return entry.Value
}

func sharedPrefix(entries []settings.Entry) string {
	if !slices.ContainsFunc(entries, func(e settings.Entry) bool { return !strings.HasPrefix(e.Key, settings.CapacityPrefix) }) {
		return settings.CapacityPrefix
	}
	return ""
}
