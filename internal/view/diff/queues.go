package diff

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"allocbench/internal/confview"
	"allocbench/internal/diff"
	"allocbench/internal/doc"
	"allocbench/internal/scheduler"
	"allocbench/internal/view/refusal"
)

func (r report) limits() doc.Section {
	queues := slices.DeleteFunc(slices.Clone(r.Queues), func(q diff.Queue) bool { return !r.details && !q.Changed() })
	if len(queues) == 0 {
		return doc.Section{}
	}
	most := 16
	if r.measured() {
		most = 4
	}
	table := doc.NewTable("Queue", "Guarantee", "Maximum", "User limit", "AM limit", "Also")
	n, more := r.cut(len(queues), most)
	for _, q := range queues[:n] {
		row, before, after := []string{q.Path}, diff.Limits(q.Before), diff.Limits(q.After)
		if q.Partition != "" {
			row[0] += " on " + q.Partition
		}
		for i := range before {
			row = append(row, amounts(before[i], after[i], q.Before != nil && q.After != nil))
		}
		table.Row(append(row, r.remark(q))...)
	}
	legend := "Limits are on memory, in an idle cluster."
	if r.Old.View.Total == nil {
		legend += " --nodes turns shares into amounts."
	}
	if r.Old.View.Scheduler == "fair" || r.New.View.Scheduler == "fair" {
		legend += " The Fair Scheduler's guarantee is its steady share, and it has no user limit."
	}
	return doc.NewSection("Limits", table.WithoutBlankColumns().Block(), doc.Text(strings.TrimSpace(more.Text+" "+legend)))
}

// amounts writes a limit on both sides. Of a queue that only one side has, it writes just that.
func amounts(before, after confview.Amount, onBoth bool) string {
	text := func(a confview.Amount) string {
		switch {
		case a.Resources != nil:
			return doc.Memory(float64(a.Resources.Memory))
		case a.Fraction != nil:
			return fmt.Sprintf("%.4g%%", 100**a.Fraction)
		}
		return ""
	}
	was, now := text(before), text(after)
	if !onBoth {
		return was + now
	}
	// A share that is worked out on memory alone has no vcores.
	if a, b := before.Resources, after.Resources; a != nil && b != nil && a.Memory == b.Memory && a.VCores != b.VCores && min(a.VCores, b.VCores) > 0 {
		return step(doc.Count(a.VCores), doc.Plural(b.VCores, "vcore"))
	}
	// One unit is enough for both.
	if _, unit, ok := strings.Cut(now, " "); ok && was != now {
		was = strings.TrimSuffix(was, " "+unit)
	}
	return step(was, now)
}

// remark says what changes about a queue beside its four limits.
func (r report) remark(q diff.Queue) string {
	switch {
	case q.Before == nil:
		return "new"
	case q.After == nil:
		return "deleted"
	}
	var words []string
	if q.Before.Leaf != q.After.Leaf {
		words = append(words, map[bool]string{true: "now a leaf", false: "now a parent"}[q.After.Leaf])
	} else if q.Before.Ordering != q.After.Ordering && (q.After.Leaf || r.Old.View.Scheduler == r.New.View.Scheduler) {
		words = append(words, step(q.Before.Ordering, q.After.Ordering))
	}
	if was, now := q.Before.Minimum, q.After.Minimum; !reflect.DeepEqual(was, now) {
		words = append(words, "minimum "+amounts(was, now, true))
	}
	for _, remark := range q.After.Remarks {
		if !slices.Contains(q.Before.Remarks, remark) {
			words = append(words, remark)
		}
	}
	for _, remark := range q.Before.Remarks {
		if !slices.Contains(q.After.Remarks, remark) {
			words = append(words, "was: "+remark)
		}
	}
	return strings.Join(words, ", ")
}

func (r report) moves() doc.Section {
	var items []string
	for _, m := range r.Moves {
		items = append(items, r.move(m))
	}
	return doc.NewSection("Placement", r.list(items, 4))
}

func (r report) move(m diff.Move) string {
	const most = 3
	names := who(m)
	if len(names) > most+1 && !r.details {
		names = append(names[:most], fmt.Sprintf("%d more", len(names)-most))
	}
	subject := fmt.Sprintf("For %s, naming %s: ", strings.Join(names, ", "), cmp.Or(m.Named, "no queue"))
	switch {
	case m.After == "":
		reason, _, _ := strings.Cut(refusal.Text(m.Refusal), "; ") // the rest is advice to the submitter
		return subject + "refused, because " + reason + "."
	case m.Before == "":
		return subject + m.After + ", and no longer refused."
	}
	return subject + m.After + " instead of " + m.Before + "."
}

func who(m diff.Move) (names []string) {
	for _, s := range m.Who {
		switch {
		case s == scheduler.Submitter{}:
			names = append(names, "anyone whom no rule names")
		case s.User != "":
			names = append(names, "user "+s.User)
		case s.Group != "":
			names = append(names, "group "+s.Group)
		default:
			names = append(names, "applications called "+s.Application)
		}
	}
	if len(names) == 0 {
		return []string{"everyone"}
	}
	return names
}
